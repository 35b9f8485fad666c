#include "app/panels/Breadcrumbs.h"

#include "app/canvas/Tooltip.h"
#include "app/panels/PlainWidgets.h"
#include "engine/diagram/Titles.h"
#include "engine/findings/Shortening.h"

namespace twinscope {

Breadcrumbs::Breadcrumbs(Explorer& explorer, const QList<QAction*>& leading)
    : m_explorer(explorer)
{
    setAccessibleName(tr("Breadcrumbs"));
    setToolButtonStyle(Qt::ToolButtonTextOnly);
    addActions(leading);
    connect(&explorer, &Explorer::selectionChanged, this, &Breadcrumbs::follow);
}

void Breadcrumbs::follow()
{
    constexpr qsizetype maxCrumbLength = 28;
    for (QAction* crumb : std::exchange(m_crumbs, {})) {
        removeAction(crumb);
        crumb->deleteLater(); // It may be the one that was clicked.
    }
    if (!m_explorer.hasPicture())
        return;
    const Side side = m_explorer.selection().side;
    const Outline& outline = m_explorer.outline(side);
    const NodeId innermost = m_explorer.selection().isEmpty() ? NodeId::Root : m_explorer.selection().node;
    for (NodeId node = innermost; node != NodeId::None; node = outline.node(node).parent) {
        const QString name = menuText(shortened(plainTitle(outline, node, side), maxCrumbLength));
        auto* crumb = new QAction(this);
        crumb->setIconText(node == NodeId::Root ? name : "›  " + name);
        crumb->setToolTip(plainTooltip({toQString(fullName(outline, node, side))}));
        const Selection target = node == NodeId::Root ? Selection{side} : m_explorer.selectionOf(side, node);
        connect(crumb, &QAction::triggered, this, [this, target] { m_explorer.goTo(target); });
        m_crumbs.prepend(crumb);
    }
    addActions(m_crumbs);
}

} // namespace twinscope

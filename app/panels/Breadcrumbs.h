// The scopes around the selection, each a button that selects it.
#pragma once

#include "app/state/Explorer.h"

#include <QToolBar>

namespace twinscope {

class Breadcrumbs : public QToolBar {
public:
    // The actions stay at the start of the bar.
    Breadcrumbs(Explorer& explorer, const QList<QAction*>& leading);

private:
    void follow();

    Explorer& m_explorer;
    QList<QAction*> m_crumbs;
};

} // namespace twinscope

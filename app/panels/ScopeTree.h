// The scopes and ops of the picture as a tree, with badges for what they hold.
#pragma once

#include "app/state/Explorer.h"

#include <QTreeView>

namespace twinscope {

class ScopeTree : public QTreeView {
public:
    explicit ScopeTree(Explorer& explorer);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void focusInEvent(QFocusEvent* event) override;

private:
    class Nodes;

    void follow();

    Explorer& m_explorer;
    Nodes* m_nodes;
    bool m_isFollowing = false;
};

} // namespace twinscope

// Explains the colours and signs, and lists the gestures and every shortcut of the menus.
#pragma once

#include <QDialog>

class QMenuBar;

namespace twinscope {

class HelpDialog : public QDialog {
public:
    HelpDialog(const QMenuBar& menus, QWidget* parent);
};

} // namespace twinscope

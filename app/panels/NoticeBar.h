// A strip above the picture for an error, a warning or an offer. It never blocks the window.
#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QPushButton;

namespace twinscope {

class NoticeBar : public QFrame {
    Q_OBJECT

public:
    struct Offer {
        QString label;
        std::function<void()> accept;
    };

    // One that cannot be dismissed stays until its owner hides it.
    NoticeBar(const QString& accessibleName, bool canBeDismissed);

    // Empty text hides the bar.
    void inform(const QString& text, Offer offer = {});
    void complain(const QString& text);

private:
    void present(const QString& text, bool isError, Offer offer);

    QLabel* m_text;
    QPushButton* m_button;
    Offer m_offer;
};

} // namespace twinscope

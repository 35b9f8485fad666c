// Works a page in headless Chromium as a user does, by clicks and keys. It speaks the DevTools protocol over a pipe.
#pragma once

#include <QJsonObject>
#include <QPointF>
#include <QProcess>
#include <QTemporaryDir>

namespace twinscope::testing {

// Each function ends the test program if the browser is missing or does not answer.
class Browser {
public:
    Browser();
    ~Browser();

    void open(const QString& path);
    // The size holds for later pages too.
    void resize(int width, int height);
    QJsonValue evaluate(const QString& script);
    // Of the elements that a CSS selector finds.
    QStringList texts(const QString& selector);
    // Of the first of those that holds the text.
    QPointF centreOf(const QString& selector, const QString& text);

    void click(const QString& selector, const QString& text, int count = 1);
    void drag(QPointF from, QPointF to);
    void turnWheel(QPointF at, int down, bool holdsControl);
    void press(const QString& key);
    void type(const QString& text);

    // The errors that pages have logged or thrown, and every address that they have asked for.
    const QStringList& errors() const { return m_errors; }
    const QStringList& requests() const { return m_requests; }

private:
    QJsonObject call(const QString& method, const QJsonObject& parameters = {});
    QJsonObject nextMessage();
    void sendMouse(const char* type, QPointF at, QJsonObject more);

    QTemporaryDir m_profile;
    QProcess m_process;
    QByteArray m_received;
    QString m_session;
    int m_lastCall = 0;
    int m_loads = 0;
    QStringList m_errors;
    QStringList m_requests;
};

} // namespace twinscope::testing

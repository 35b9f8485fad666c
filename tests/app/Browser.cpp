#include "tests/app/Browser.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QStandardPaths>
#include <QUrl>

#include <unistd.h>

namespace twinscope::testing {
namespace {

constexpr int browserPatience = 120'000;

QString scriptString(const QString& text)
{
    return QJsonDocument(QJsonArray{text}).toJson(QJsonDocument::Compact) + "[0]";
}

} // namespace

Browser::Browser()
{
    const QString program = QStandardPaths::findExecutable("chromium");
    if (program.isEmpty())
        qFatal("This test needs chromium on the PATH. `packaging/bootstrap test` installs it.");
    QStringList arguments = {"--headless",
                             "--remote-debugging-pipe",
                             "--disable-gpu",
                             "--disable-quic",
                             "--no-first-run",
                             "--disable-background-networking",
                             "--disable-component-update",
                             "--disable-sync",
                             "--window-size=1400,1000",
                             "--user-data-dir=" + m_profile.path()};
    if (geteuid() == 0) // It does not start as root otherwise.
        arguments << "--no-sandbox";
    // It reads the protocol from descriptor 3, and writes it to 4.
    m_process.start("sh", QStringList{"-c", R"(exec "$0" "$@" 3<&0 4>&1 </dev/null >&2)", program} + arguments
                              << "about:blank");
    const QJsonValue target = call("Target.createTarget", {{"url", "about:blank"}}).value("targetId");
    m_session = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).value("sessionId").toString();
    for (const char* domain : {"Page.enable", "Runtime.enable", "Log.enable", "Network.enable"})
        call(domain);
}

// It ends when its pipe closes.
Browser::~Browser()
{
    m_process.closeWriteChannel();
    m_process.waitForFinished();
}

QJsonObject Browser::nextMessage()
{
    while (!m_received.contains('\0')) {
        if (!m_process.waitForReadyRead(browserPatience))
            qFatal("Chromium does not answer: %s", m_process.readAllStandardError().constData());
        m_received += m_process.readAllStandardOutput();
    }
    const QByteArray text = m_received.left(m_received.indexOf('\0'));
    m_received.remove(0, text.size() + 1);
    const QJsonObject message = QJsonDocument::fromJson(text).object();
    if (message["method"] == "Runtime.exceptionThrown" || message["params"]["entry"]["level"] == "error")
        m_errors << text;
    if (message["method"] == "Network.requestWillBeSent")
        m_requests << message["params"]["request"]["url"].toString();
    m_loads += message["method"] == "Page.loadEventFired" ? 1 : 0;
    return message;
}

QJsonObject Browser::call(const QString& method, const QJsonObject& parameters)
{
    QJsonObject request{{"id", ++m_lastCall}, {"method", method}, {"params", parameters}};
    if (!m_session.isEmpty())
        request["sessionId"] = m_session;
    m_process.write(QJsonDocument(request).toJson(QJsonDocument::Compact) + '\0');
    for (;;) {
        const QJsonObject message = nextMessage();
        if (message["id"] != m_lastCall)
            continue;
        if (message.contains("error") || message["result"].toObject().contains("exceptionDetails"))
            qFatal("%s failed: %s", QJsonDocument(request).toJson().constData(),
                   QJsonDocument(message).toJson().constData());
        return message["result"].toObject();
    }
}

void Browser::open(const QString& path)
{
    const QString address = QUrl::fromLocalFile(path).toString(QUrl::FullyEncoded);
    m_requests.clear();
    int loads = m_loads;
    call("Page.navigate", {{"url", address}});
    do { // The blank page may be the first to finish loading.
        while (m_loads == loads)
            nextMessage();
        loads = m_loads;
    } while (evaluate("document.readyState === 'complete' && location.href") != address);
}

void Browser::resize(int width, int height)
{
    evaluate("void (window.resized = new Promise(done => addEventListener('resize', () => done(true))))");
    call("Emulation.setDeviceMetricsOverride",
         {{"width", width}, {"height", height}, {"deviceScaleFactor", 1}, {"mobile", false}});
    evaluate("window.resized");
}

QJsonValue Browser::evaluate(const QString& script)
{
    return call("Runtime.evaluate", {{"expression", script}, {"returnByValue", true}, {"awaitPromise", true}})
        .value("result")["value"];
}

QStringList Browser::texts(const QString& selector)
{
    return evaluate("[...document.querySelectorAll(" + scriptString(selector) + ")].map(each => each.textContent)")
        .toVariant()
        .toStringList();
}

QPointF Browser::centreOf(const QString& selector, const QString& text)
{
    const QJsonValue rect = evaluate("[...document.querySelectorAll(" + scriptString(selector) +
                                     ")].find(each => each.textContent.includes(" + scriptString(text) +
                                     ")).getBoundingClientRect().toJSON()");
    return {rect["x"].toDouble() + rect["width"].toDouble() / 2, rect["y"].toDouble() + rect["height"].toDouble() / 2};
}

void Browser::sendMouse(const char* type, QPointF at, QJsonObject more)
{
    more["type"] = type;
    more["x"] = at.x();
    more["y"] = at.y();
    call("Input.dispatchMouseEvent", more);
}

void Browser::click(const QString& selector, const QString& text, int count)
{
    const QPointF at = centreOf(selector, text);
    for (int number = 1; number <= count; ++number) {
        for (const char* type : {"mousePressed", "mouseReleased"})
            sendMouse(type, at, {{"button", "left"}, {"clickCount", number}});
    }
}

void Browser::drag(QPointF from, QPointF to)
{
    sendMouse("mousePressed", from, {{"button", "left"}, {"clickCount", 1}});
    sendMouse("mouseMoved", to, {{"button", "left"}, {"buttons", 1}});
    sendMouse("mouseReleased", to, {{"button", "left"}, {"clickCount", 1}});
}

void Browser::turnWheel(QPointF at, int down, bool holdsControl)
{
    evaluate("window.wheeled = new Promise(done => addEventListener('wheel', () => done(true), {once: true})), 0");
    sendMouse("mouseWheel", at, {{"deltaX", 0}, {"deltaY", down}, {"modifiers", holdsControl ? 2 : 0}});
    evaluate("wheeled");
}

void Browser::press(const QString& key)
{
    call("Input.dispatchKeyEvent", {{"type", "keyDown"}, {"key", key}});
}

void Browser::type(const QString& text)
{
    call("Input.insertText", {{"text", text}});
}

} // namespace twinscope::testing

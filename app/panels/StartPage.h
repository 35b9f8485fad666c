// What the window shows while nothing is open: how to begin, recent files and the built-in examples.
#pragma once

#include <QWidget>

namespace twinscope {

struct Example {
    const char* title;
    const char* story;
    QStringList paths;
};

const std::vector<Example>& builtInExamples();

// "train.pb and infer.pb", safe for a button or a menu.
QString recentTitle(const QStringList& paths);

class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage();

    void setRecent(const QList<QStringList>& recent);

signals:
    void browseRequested();
    void openRequested(const QStringList& paths);

private:
    QWidget* entry(const QString& title, const QString& detail, const QStringList& paths);

    QWidget* m_recent;
};

} // namespace twinscope

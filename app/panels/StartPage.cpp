#include "app/panels/StartPage.h"

#include "app/panels/ElidedLabel.h"
#include "app/panels/PlainWidgets.h"
#include "engine/base/Text.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QIcon>
#include <QPushButton>

namespace twinscope {
namespace {

QWidget* titledColumn(const QString& title)
{
    auto* column = new QWidget;
    column->setFixedWidth(370);
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins({});
    layout->setAlignment(Qt::AlignTop);
    QLabel* heading = headingLabel(title);
    heading->setObjectName("startHeading");
    layout->addWidget(heading);
    return column;
}

} // namespace

const std::vector<Example>& builtInExamples()
{
    static const std::vector<Example> examples = {
        {"Squeeze against Squeeze_1",
         "Why a training checkpoint fails to restore for inference",
         {":/examples/moments/train.pbtxt", ":/examples/moments/infer.pbtxt"}},
        {"Repeated MXNet names", "A block that was called twice", {":/examples/repeated-names/model-symbol.json"}},
        {"Partly known shapes",
         "Click a dimension to see where it comes from",
         {":/examples/partial-shapes/model.pbtxt"}},
        {"A PyTorch language model", "Its layers, sizes, weights and cost", {":/examples/decoder/model.pt2"}}};
    return examples;
}

QString recentTitle(const QStringList& paths)
{
    QStringList names;
    for (const QString& path : paths)
        names << menuText(QFileInfo(path).fileName());
    return names.join(QObject::tr(" and "));
}

StartPage::StartPage()
    : m_recent(titledColumn(tr("Recent")))
{
    setAccessibleName(tr("Start page"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored); // Its size must not bind the pages that replace it.
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/twinscope.svg").pixmap(QSize(72, 72), devicePixelRatioF()));
    auto* name = new QLabel("Twinscope");
    name->setObjectName("startTitle");
    auto* hint =
        new QLabel(tr("Drop a PyTorch, TensorFlow, Keras, TFLite, ONNX or MXNet file here, or two to compare them."));
    hint->setProperty("muted", true);
    auto* browse = new QPushButton(tr("Open a graph…"));
    browse->setProperty("primary", true);
    connect(browse, &QPushButton::clicked, this, &StartPage::browseRequested);
    setFocusProxy(browse);

    QWidget* examples = titledColumn(tr("Examples"));
    for (const Example& example : builtInExamples())
        examples->layout()->addWidget(entry(example.title, example.story, example.paths));
    auto* lists = new QHBoxLayout;
    lists->addStretch();
    lists->addWidget(examples);
    lists->addWidget(m_recent);
    lists->addStretch();

    auto* page = new QVBoxLayout(this);
    page->setSpacing(10);
    page->addStretch(2);
    for (QWidget* widget : std::initializer_list<QWidget*>{logo, name, hint, browse})
        page->addWidget(widget, 0, Qt::AlignHCenter);
    page->addSpacing(24);
    page->addLayout(lists);
    page->addStretch(3);
}

void StartPage::setRecent(const QList<QStringList>& recent)
{
    constexpr qsizetype shown = 5;
    qDeleteAll(m_recent->findChildren<QWidget*>("entry", Qt::FindDirectChildrenOnly));
    for (const QStringList& paths : recent.mid(0, shown))
        m_recent->layout()->addWidget(entry(recentTitle(paths), displayText(QFileInfo(paths.front()).path()), paths));
    m_recent->setVisible(!recent.isEmpty());
}

QWidget* StartPage::entry(const QString& title, const QString& detail, const QStringList& paths)
{
    auto* button = new QPushButton(title);
    button->setFlat(true);
    button->setCursor(Qt::PointingHandCursor);
    connect(button, &QPushButton::clicked, this, [this, paths] { emit openRequested(paths); });
    auto* label = new ElidedLabel;
    label->setText(detail);
    label->setProperty("muted", true);
    label->setContentsMargins(7, 0, 7, 4);
    auto* both = new QWidget;
    both->setObjectName("entry");
    auto* layout = new QVBoxLayout(both);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(button);
    layout->addWidget(label);
    return both;
}

} // namespace twinscope

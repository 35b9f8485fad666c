#include "app/window/Appearance.h"

#include "app/canvas/Typeface.h"

#include <QApplication>
#include <QStyle>
#include <QToolTip>

namespace twinscope {
namespace {

QPalette paletteOf(const Theme& theme)
{
    QPalette palette(theme.box, theme.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, blend(theme.panel, theme.mutedText, 0.6));
    }
    palette.setColor(QPalette::Base, theme.canvas);
    palette.setColor(QPalette::AlternateBase, theme.panel);
    palette.setColor(QPalette::ToolTipBase, theme.box);
    palette.setColor(QPalette::PlaceholderText, theme.mutedText);
    palette.setColor(QPalette::Highlight, blend(theme.panel, theme.accent, theme.isDark ? 0.3 : 0.17));
    palette.setColor(QPalette::Link, theme.accent);
    return palette;
}

// A widget with a sheet of its own is styled again each time that it gets a parent, which slows the start.
QString styleSheetOf(const Theme& theme)
{
    QString sheet = R"(
        QMenuBar, QToolBar { background: @panel; border: none; }
        #topBar { border-bottom: 1px solid @rule; }
        #topBar QToolBar { spacing: 6px; }
        #topBar QToolButton, QPushButton, QLineEdit {
            background: @box; border: 1px solid @rule; border-radius: 6px; padding: 4px 8px; }
        #topBar QToolButton { padding: 2px 6px; }
        #topBar QLineEdit { padding: 3px 8px; }
        QPushButton { padding: 5px 14px; }
        #topBar QToolButton:hover, QPushButton:hover, QPushButton:focus, QLineEdit:focus { border-color: @accent; }
        #topBar QToolButton:checked { background: @selected; border-color: @accent; }
        #topBar QToolButton:disabled { background: @panel; }
        QPushButton[primary=true]:enabled { background: @accent; border-color: @accent; color: @canvas; font-weight: 600; }
        QPushButton:flat { background: transparent; border-color: transparent; color: @accent; text-align: left; padding: 4px 6px; }
        QPushButton:flat:hover, QPushButton:flat:focus { background: @selected; }
        QAbstractItemView QLineEdit { border-radius: 0; padding: 0; }
        QMainWindow::separator, QSplitter::handle { background: @rule; width: 1px; height: 1px; }
        QDockWidget QTreeView, QDockWidget QListView, QDockWidget QTextBrowser { background: @panel; border: none; }
        QLabel[heading=true] { color: @muted; font-weight: 600; padding: 9px 12px 5px 12px; }
        QLabel[muted=true] { color: @muted; }
        QTabWidget::pane { border: none; }
        QTabBar::tab { color: @muted; font-weight: 600; padding: 7px 9px 5px 9px; border-bottom: 2px solid transparent; }
        QTabBar::tab:selected { color: @text; border-color: @accent; }
        QStatusBar { border-top: 1px solid @rule; }
        QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
        QStatusBar::item { border: none; }
        QStatusBar QPushButton:flat { padding: 0 6px; }
        QTreeView[roomy=true]::item { padding: 3px 2px; }
        #startTitle { font-size: 26px; font-weight: 600; }
        #startHeading { padding-left: 7px; }
        #verdictHeadline { font-weight: 600; }
        #paneHeader, #paneHeader QToolBar { background: @header; }
        #notice { background: @notice; border-bottom: 1px solid @rule; }
        #notice[error=true] { background: @error; }
        QAbstractScrollArea::corner { border: none; }
        QScrollBar { background: transparent; }
        QScrollBar:vertical { width: 11px; }
        QScrollBar:horizontal { height: 11px; }
        QScrollBar::handle { background: @handle; border-radius: 3px; margin: 2px; min-width: 24px; min-height: 24px; }
        QScrollBar::handle:vertical { min-width: 0; }
        QScrollBar::handle:horizontal { min-height: 0; }
        QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
        QScrollBar::add-page, QScrollBar::sub-page { background: none; }
        QProgressBar { background: @rule; border: none; border-radius: 2px; max-height: 4px; }
        QProgressBar::chunk { background: @accent; }
    )";
    const std::pair<const char*, QColor> colours[] = {
        {"@panel", theme.panel},
        {"@rule", theme.rule},
        {"@box", theme.box},
        {"@accent", theme.accent},
        {"@canvas", theme.canvas},
        {"@muted", theme.mutedText},
        {"@text", theme.text},
        {"@handle", theme.boxBorder},
        {"@selected", blend(theme.panel, theme.accent, 0.15)},
        {"@header", blend(theme.panel, theme.rule, 0.3)},
        {"@notice", blend(theme.canvas, theme.spotlight, 0.16)},
        {"@error", blend(theme.canvas, theme.colourOf(Mark::Problem), 0.13)}};
    for (const auto& [name, colour] : colours)
        sheet.replace(name, colour.name());
    return sheet;
}

} // namespace

const Theme& applyPalette(ThemeChoice choice)
{
    // With no palette of ours in force, the application has the desktop's.
    QApplication::setPalette(QPalette());
    const bool desktopIsDark = QApplication::palette().window().color().lightness() < 128;
    const bool isDark = choice == ThemeChoice::System ? desktopIsDark : choice == ThemeChoice::Dark;
    const Theme& theme = isDark ? Theme::dark() : Theme::light();

    QFont font = QApplication::font();
    font.setFamily(fontFamily);
    font.setPointSizeF(std::max(font.pointSizeF(), 9.5));
    QApplication::setFont(font);
    QApplication::setPalette(paletteOf(theme));
    QToolTip::setPalette(QApplication::palette());
    return theme;
}

void applyStyleSheet(const Theme& theme)
{
    qApp->setStyleSheet(styleSheetOf(theme));
}

} // namespace twinscope

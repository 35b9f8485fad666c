// `twinscope export`: the window's picture, with no window.
#include "app/canvas/PlacementTools.h"
#include "app/cli/Command.h"
#include "app/cli/DrawingArguments.h"
#include "app/cli/GraphOption.h"
#include "app/export/Figure.h"
#include "app/export/PictureFile.h"
#include "engine/base/RunningProgram.h"
#include "engine/diagram/Board.h"
#include "engine/document/Opening.h"

#include <QFileInfo>
#include <QGuiApplication>
#include <QLoggingCategory>
#include <QThread>

#include <future>

namespace twinscope {
namespace {

class ExportCommand final : public Command {
public:
    void declare(Syntax& syntax) override
    {
        m_files.declare(syntax, true);
        syntax.requiredOption("-o,--output", "OUT", m_output,
                              "The page or picture to write: .html, .svg, .pdf, .png or .dot");
        syntax.option("--depth", "N|all", m_depth, "Unfold this many levels of scopes");
        syntax.option("--scope", "NAME", m_scope, "Draw this scope alone");
        syntax.flag("--ops", m_showsEveryOp, "Draw every op, instead of layers");
        syntax.flag("--differences", m_differences, "Draw only what differs in a pair, and the ops next to it");
        syntax.flag("--separate", m_separate, "Give each graph of a pair its own layout");
        syntax.option("--direction", "down|right", m_direction, "The way that the data flows; down by default");
        syntax.option("--labels", "names|types|both", m_labels, "What the boxes say; both by default");
        syntax.option("--theme", "light|dark|grey", m_theme, "The colours; light by default, and grey for print");
        syntax.option("--colour-by", "FIGURE", m_colourBy,
                      "Colour the boxes by kind, parameters, multiply-adds, activations, type, device or change");
        syntax.flag("--transparent", m_isTransparent, "Leave out the background");
        syntax.flag("--editable-text", m_hasEditableText,
                    "Set an SVG's text in the reader's fonts, and not as outlines");
        syntax.flag("--no-shapes", m_noShapes, "Leave out the shapes on the edges");
        syntax.flag("--no-legend", m_noLegend, "Leave out the legend");
        syntax.flag("--no-control-edges", m_noControlEdges, "Leave out control edges");
    }

    ExitCode run(Console& console) override
    {
        const Result<QStringList> notes = exportPicture();
        if (!notes)
            return console.fail(notes.error());
        for (const QString& note : *notes) {
            if (!note.isEmpty())
                console.warn(note);
        }
        return ExitCode::Clean;
    }

private:
    const ColourChoice* colourChoice() const
    {
        return std::ranges::find_if(colourChoices,
                                    [this](const ColourChoice& choice) { return m_colourBy == choice.word; });
    }

    Status checkOptions() const
    {
        bool isNumber = false;
        if (m_depth.toInt(&isNumber) < 0 || (!isNumber && !m_depth.isEmpty() && m_depth != "all"))
            return Error{QString("--depth must be a number from 0 up, or all, not \"%1\".").arg(m_depth)};
        if (!QStringList{"light", "dark", "grey", "gray"}.contains(m_theme))
            return Error{QString("--theme must be light, dark or grey, not \"%1\".").arg(m_theme)};
        if (m_direction != "down" && m_direction != "right")
            return Error{QString("--direction must be down or right, not \"%1\".").arg(m_direction)};
        if (!QStringList{"names", "types", "both"}.contains(m_labels))
            return Error{QString("--labels must be names, types or both, not \"%1\".").arg(m_labels)};
        if (colourChoice() == std::end(colourChoices))
            return Error{QString("--colour-by must be kind, parameters, multiply-adds, activations, type, device or "
                                 "change, not \"%1\".")
                             .arg(m_colourBy)};
        return checkPicturePath(m_output);
    }

    Figure figure() const
    {
        return {.style = {.direction = m_direction == "right" ? FlowDirection::Right : FlowDirection::Down,
                          .labelling = m_labels == "names"   ? Labelling::Names
                                       : m_labels == "types" ? Labelling::Types
                                                             : Labelling::Both,
                          .showsShapes = !m_noShapes},
                .theme = m_theme == "light"  ? &Theme::light()
                         : m_theme == "dark" ? &Theme::dark()
                                             : &Theme::grey(),
                .colourBy = colourChoice()->by,
                .hasLegend = !m_noLegend,
                .isTransparent = m_isTransparent,
                .hasEditableText = m_hasEditableText};
    }

    Status checkDocument(const Document& document) const
    {
        if (document.sides().empty() || (document.hasTwoSides() && !document.isPair()))
            return Error{QString("Cannot draw %1: it is a checkpoint, which holds no graph.")
                             .arg(document.titles[document.models.left ? Side::Right : Side::Left]),
                         "twinscope info lists its keys."};
        if (m_differences && !document.isPair())
            return Error{"--differences needs two graphs."};
        if (colourChoice()->by == ColourBy::WeightChange && !document.isPair())
            return Error{"--colour-by change needs two graphs."};
        const auto isOutput = [this](const QString& input) { return QFileInfo(input) == QFileInfo(m_output); };
        if (std::ranges::any_of(document.files(), isOutput))
            return Error{QString("Cannot export to %1: it is one of the files being drawn.").arg(m_output)};
        return Done();
    }

    bool lacksScope(const Sheet& sheet) const
    {
        return !m_scope.isEmpty() && scopeNamed(*sheet.outline, m_scope.toStdString()) == NodeId::None;
    }

    // A scope that holds only part of a layer, or only size arithmetic, is there among the ops alone.
    Board openBoard(const DocumentPtr& document) const
    {
        const Conversion* conversion = document->conversion().get();
        const bool isSplit = m_separate || prefersSplit(*document, conversion);
        if (!m_showsEveryOp) {
            Board board = Board::open(document, isSplit, {}, Granularity::Layers, conversion);
            if (!std::ranges::all_of(board.sheets, [this](const Sheet& sheet) { return lacksScope(sheet); }))
                return board;
        }
        return Board::open(document, isSplit, {}, Granularity::Ops, conversion);
    }

    Status arrange(Board& board) const
    {
        if (m_differences)
            board.narrow({.filter = OpFilter::Differences});
        bool hasScope = m_scope.isEmpty();
        for (Sheet& sheet : board.sheets) {
            const NodeId scope = m_scope.isEmpty() ? NodeId::None : scopeNamed(*sheet.outline, m_scope.toStdString());
            if (scope != NodeId::None) {
                hasScope = true;
                sheet.view.top = scope;
                sheet.view.open = openingFoldsWithin(*sheet.outline, scope);
            }
            if (!m_depth.isEmpty())
                sheet.view.open =
                    foldsToDepth(*sheet.outline, sheet.view.top, m_depth == "all" ? allLevels : m_depth.toInt());
            sheet.view.showsControlEdges = !m_noControlEdges;
        }
        if (hasScope) {
            std::erase_if(board.sheets, [this](const Sheet& sheet) { return lacksScope(sheet); });
            return Done();
        }
        return Error{QString("There is no scope called \"%1\" with more than one box in it.").arg(m_scope),
                     similarScopes(*board.sheets.front().outline, m_scope.toStdString())};
    }

    Result<QStringList> exportPicture() const
    {
        const Result<DocumentRequest> request = m_files.request();
        if (const Status valid = checkOptions(); !valid || !request)
            return valid ? request.error() : valid.error();
        // Qt takes the first thread that it meets for the main one, and frets about a desktop that is not needed here.
        QThread::currentThread();
        QLoggingCategory::setFilterRules("default.warning=false");
        // Reading, loading the fonts and starting the workers all take a moment, so they overlap.
        auto opened = std::async(std::launch::async, [&]() -> Result<Board> {
            const Result<DocumentPtr> document = openForDrawing(*request);
            if (const Status drawable = document ? checkDocument(**document) : document.error(); !drawable)
                return drawable.error();
            return openBoard(*document);
        });
        QtArguments arguments({"-platform", "offscreen"});
        const QGuiApplication application(arguments.count, arguments.values.data());
        const PlacementTools placement(runningProgramPath());
        placement.tools().workers->warmUp();
        placement.tools().measureText("→", TextRole::Title);

        Result<Board> board = opened.get();
        if (const Status arranged = board ? arrange(*board) : board.error(); !arranged)
            return arranged.error();
        keepUntilExit(board->document);
        QStringList notes = board->document->warnings;
        if (!m_scope.isEmpty())
            notes << ambiguityOfScope(*board->sheets.front().outline, m_scope.toStdString());
        const Result<QStringList> written = figure().write(*board, placement.tools(), m_output);
        if (!written)
            return written.error();
        return notes << *written;
    }

    FileArguments m_files;
    QString m_output;
    QString m_depth;
    QString m_scope;
    QString m_direction = "down";
    QString m_labels = "both";
    QString m_theme = "light";
    QString m_colourBy = "kind";
    bool m_showsEveryOp = false;
    bool m_differences = false;
    bool m_separate = false;
    bool m_isTransparent = false;
    bool m_hasEditableText = false;
    bool m_noShapes = false;
    bool m_noLegend = false;
    bool m_noControlEdges = false;
};

const bool exportRegistered =
    registerCommand<ExportCommand>("export", "Draw a graph or a pair as a web page, SVG, PDF, PNG or DOT", 6);

} // namespace
} // namespace twinscope

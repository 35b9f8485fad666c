// Asks what to export and where to, shows what that will look like, and then writes it in the background.
#pragma once

#include "app/dialogs/ExportPreview.h"
#include "app/export/Figure.h"
#include "app/state/Explorer.h"

#include <QDialog>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace twinscope {

class ExportDialog : public QDialog {
    Q_OBJECT

public:
    // `view` is the part of the picture that is on screen.
    ExportDialog(const Explorer& explorer, Picture view, ColourBy colourBy, const QString& folder, QWidget* parent);

    JobSlot& job() { return m_job; }

signals:
    void written(const QString& path, const QString& note);

private:
    enum class Subject : std::uint8_t { Picture, View, Scope, Everything, Differences };

    // With the folds and the narrowing of the subject, and not yet drawn.
    static Board boardOf(Board board, Subject subject, const Selection& scope);

    void fillChoices(ColourBy colourBy);
    QWidget* subjectChoices();
    Subject subject() const;
    Figure figure() const;
    void followChoices();
    void suggestName();
    void browse();
    void confirm();
    void write();

    Board m_board;
    Selection m_scope; // The selected group, or the one around the selected op.
    const SceneTools& m_tools;
    Picture m_view;
    QString m_confirmedPath; // The file dialog has already asked about replacing it.
    QButtonGroup* m_subjects;
    QComboBox* m_format;
    QComboBox* m_direction;
    QComboBox* m_labels;
    QComboBox* m_theme;
    QComboBox* m_colourBy;
    QCheckBox* m_shapes;
    QCheckBox* m_legend;
    QCheckBox* m_transparent;
    QCheckBox* m_editableText;
    QLineEdit* m_path;
    QLabel* m_problem;
    ExportPreview* m_preview;
    JobSlot m_job;
};

} // namespace twinscope

#include "app/cli/Launch.h"

namespace twinscope {

void FileArguments::declare(Syntax& syntax, bool needsFile)
{
    const char* help = "A graph file or folder";
    needsFile ? syntax.positional("FILE", m_paths.left, help) : syntax.optionalPositional("FILE", m_paths.left, help);
    syntax.optionalPositional("OTHER", m_paths.right, "A second graph, to show beside the first");
    syntax.option("--checkpoint", "CKPT", m_checkpoint, "Show whether each variable restores from this checkpoint");
    m_loader.declare(syntax);
    syntax.repeatedOption("--input", "NAME=DIMS", m_inputs,
                          "Suppose that an input has this shape, as in x=8,224,224,3");
}

Result<DocumentRequest> FileArguments::request() const
{
    const qsizetype fileCount = m_paths.left.isEmpty() ? 0 : m_paths.right.isEmpty() ? 1 : 2;
    if (const Status fits = m_loader.checkFileCount(fileCount); !fits)
        return fits.error();
    const QStringList& graphs = m_loader.graphChoices();
    return DocumentRequest{{{m_paths.left, graphs.value(0), m_inputs}, {m_paths.right, graphs.value(1), m_inputs}},
                           m_checkpoint};
}

QtArguments::QtArguments(std::initializer_list<const char*> options)
    : count(static_cast<int>(options.size()) + 1)
{
    // Qt reorders the pointers but never writes through them.
    values.push_back(const_cast<char*>("twinscope"));
    for (const char* option : options)
        values.push_back(const_cast<char*>(option));
    values.push_back(nullptr);
}

} // namespace twinscope

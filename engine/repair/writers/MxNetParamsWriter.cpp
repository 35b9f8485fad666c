// Renames the arrays of a .params file, in MXNet's own layout or as a zip archive.
#include "engine/formats/mxnet/ArrayList.h"
#include "engine/formats/mxnet/ZipArchive.h"
#include "engine/names/NameConventions.h"
#include "engine/repair/writers/Writers.h"

#include <QtEndian>

namespace twinscope {
namespace {

template <typename... Numbers>
std::string littleEndian(Numbers... numbers)
{
    std::string bytes((sizeof(Numbers) + ...), '\0');
    char* next = bytes.data();
    ((qToLittleEndian(numbers, next), next += sizeof(Numbers)), ...);
    return bytes;
}

Splice renamedArrayList(std::string_view bytes, const KeyRenames& renames)
{
    constexpr std::size_t markSize = 16;
    const mxnet::ArrayList list = mxnet::readArrayList(bytes);
    Splice out;
    out.keep(bytes.substr(0, markSize));
    const std::size_t countPlace = out.reserve();
    quint64 count = 0;
    std::string names;
    for (std::size_t at = 0; at < list.entries.size(); ++at) {
        for (const std::string_view key : renames.keysFor(list.entries[at].key)) {
            out.keep(list.arrays[at]);
            names.append(littleEndian(quint64{key.size()})).append(key);
            ++count;
        }
    }
    out.fill(countPlace, littleEndian(count));
    out.add(littleEndian(count) + names);
    return out;
}

// Members are stored, not compressed. Zip64's wider numbers are used only where they are needed.
class ZipWriter {
public:
    void add(const std::string& name, const mxnet::ZipMember& member)
    {
        if (name.size() > std::numeric_limits<quint16>::max())
            throw Refusal{{"A new key is too long for a zip archive."}};
        const quint64 size = member.data.size();
        const quint64 offset = m_out.size();
        const bool isWide = std::max(size, offset) >= wideMark;
        const quint32 shortSize = isWide ? wideMark : size;
        const std::string description = littleEndian(version, utf8Flag, quint16{0}, quint16{0}, firstDay, member.crc,
                                                     shortSize, shortSize, static_cast<quint16>(name.size()));
        const std::string extra = isWide ? littleEndian(quint16{1}, quint16{16}, size, size) : "";
        m_out.add("PK\3\4" + description + littleEndian(static_cast<quint16>(extra.size())) + name + extra);
        m_out.keep(member.data);

        const std::string listedExtra = isWide ? littleEndian(quint16{1}, quint16{24}, size, size, offset) : "";
        m_directory += "PK\1\2" + littleEndian(version) + description +
                       littleEndian(static_cast<quint16>(listedExtra.size()), quint16{0}, quint64{0},
                                    static_cast<quint32>(isWide ? wideMark : offset)) +
                       name + listedExtra;
        ++m_count;
    }

    Splice finish() &&
    {
        const quint64 offset = m_out.size();
        const quint64 size = m_directory.size();
        const bool isWide = m_count >= 0xffff || offset + size >= wideMark;
        m_out.add(std::move(m_directory));
        if (isWide) {
            m_out.add("PK\6\6" +
                      littleEndian(quint64{44}, version, version, quint64{0}, m_count, m_count, size, offset) +
                      "PK\6\7" + littleEndian(quint32{0}, offset + size, quint32{1}));
        }
        const quint16 count = isWide ? 0xffff : m_count;
        m_out.add("PK\5\6" + littleEndian(quint32{0}, count, count, static_cast<quint32>(isWide ? wideMark : size),
                                          static_cast<quint32>(isWide ? wideMark : offset), quint16{0}));
        return std::move(m_out);
    }

private:
    static constexpr quint32 wideMark = 0xffffffffU;
    static constexpr quint16 version = 45;
    static constexpr quint16 utf8Flag = 0x800;
    static constexpr quint16 firstDay = 0x21; // 1 January 1980

    Splice m_out;
    std::string m_directory;
    quint64 m_count = 0;
};

Splice renamedArchive(std::string_view bytes, const Checkpoint& checkpoint, const KeyRenames& renames)
{
    FlatMap<std::string_view, bool> keys;
    for (const CheckpointEntry& entry : checkpoint.entries)
        keys.tryEmplace(entry.key);
    ZipWriter zip;
    for (const mxnet::ZipMember& member : mxnet::zipMembers(bytes)) {
        // A dense array is KEY.npy, and a sparse one is the files in KEY/.
        const std::string_view stem = member.name.substr(0, member.name.rfind(".npy"));
        const std::string_view key = keys.contains(stem) ? stem : parentPath(member.name);
        for (const std::string_view newKey : renames.keysFor(key))
            zip.add(std::string(newKey).append(member.name.substr(key.size())), member);
    }
    return std::move(zip).finish();
}

} // namespace

Output mxNetParamsOutput(const ModelFile& file, const KeyRenames& renames)
{
    if (renames.isEmpty()) // A list without names stays one.
        return {.files = {{"", file.files.front()}}};
    const auto rewrite = [checkpoint = file.checkpoint, renames](std::string_view bytes) {
        return checkpoint->layout == Checkpoint::Layout::MxNetZip ? renamedArchive(bytes, *checkpoint, renames)
                                                                  : renamedArrayList(bytes, renames);
    };
    return {.files = {{"", file.files.front(), rewrite}}};
}

} // namespace twinscope

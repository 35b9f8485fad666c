#include "engine/formats/tensorflow/CheckpointTable.h"

#include "engine/formats/Wire.h"

#include <leveldb/env.h>
#include <leveldb/iterator.h>
#include <leveldb/options.h>
#include <leveldb/table.h>

#include <memory>

namespace twinscope::tensorflow {
namespace {

constexpr std::string_view tableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";
constexpr std::size_t tableFooterBytes = 48;

class TableBytes final : public leveldb::RandomAccessFile {
public:
    explicit TableBytes(std::string_view bytes)
        : m_bytes(bytes)
    {
    }

    leveldb::Status Read(std::uint64_t offset, std::size_t count, leveldb::Slice* result,
                         char* /*scratch*/) const override
    {
        if (offset > m_bytes.size() || count > m_bytes.size() - offset)
            return leveldb::Status::Corruption("a block lies outside the file");
        *result = {m_bytes.data() + offset, count};
        return {};
    }

private:
    std::string_view m_bytes;
};

// No checksum covers the footer, and LevelDB allocates a block before it finds out whether the file has it.
void checkFooter(std::string_view bytes)
{
    if (!isTable(bytes))
        throwCutShort("its table of keys has no end");
    std::string_view footer = bytes.substr(bytes.size() - tableFooterBytes);
    for (int offsetOrSize = 0; offsetOrSize < 4; ++offsetOrSize) {
        if (takeVarint(footer) > bytes.size())
            throwDamaged("its table of keys lies outside the file", footer.data());
    }
}

void checkTableStatus(const leveldb::Status& status)
{
    if (!status.ok())
        throwDamaged("its table of keys cannot be read (" + QString::fromStdString(status.ToString()) + ')');
}

} // namespace

bool isTable(std::string_view bytes)
{
    return bytes.size() >= tableFooterBytes && bytes.ends_with(tableMagic);
}

void forEachTableEntry(std::string_view bytes, const std::function<bool(std::string_view, std::string_view)>& visit)
{
    checkFooter(bytes);
    TableBytes file(bytes);
    leveldb::Options options;
    options.paranoid_checks = true;
    leveldb::Table* opened = nullptr;
    checkTableStatus(leveldb::Table::Open(options, &file, bytes.size(), &opened));
    const std::unique_ptr<leveldb::Table> table(opened);

    leveldb::ReadOptions reading;
    reading.verify_checksums = true;
    const std::unique_ptr<leveldb::Iterator> entry(table->NewIterator(reading));
    for (entry->SeekToFirst(); entry->Valid() && entry->status().ok(); entry->Next()) {
        if (!visit({entry->key().data(), entry->key().size()}, {entry->value().data(), entry->value().size()}))
            break;
    }
    checkTableStatus(entry->status());
}

// A zero byte, then the name up to 00 01. Within the name, 00 is written 00 ff and ff is written ff 00.
std::optional<SliceKey> SliceKey::parse(std::string_view key)
{
    if (!key.starts_with('\0'))
        return std::nullopt;
    SliceKey slice;
    for (std::size_t at = 1; at + 1 < key.size(); ++at) {
        if (key[at] == '\0' && key[at + 1] == '\x01') {
            slice.extents = key.substr(at + 2);
            return slice;
        }
        slice.name += key[at];
        at += key[at] == '\0' || key[at] == '\xff' ? 1 : 0;
    }
    return std::nullopt;
}

std::string SliceKey::encoded() const
{
    std::string key(1, '\0');
    for (const char byte : name) {
        key += byte;
        if (byte == '\0' || byte == '\xff')
            key += static_cast<char>(~byte);
    }
    return key + '\0' + '\x01' + extents;
}

} // namespace twinscope::tensorflow

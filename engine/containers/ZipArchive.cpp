#include "engine/containers/ZipArchive.h"

#include "engine/base/Text.h"
#include "engine/containers/FormatLimits.h"
#include "engine/containers/ReadError.h"

#include <QScopeGuard>
#include <QtEndian>

#include <array>
#include <zip.h>

namespace twinscope {
namespace {

[[noreturn]] void throwZipError(const QString& subject, zip_error_t* error)
{
    const int code = zip_error_code_zip(error);
    if (code == ZIP_ER_MEMORY)
        throw std::bad_alloc();
    constexpr int truncatedZip = 35; // Newer versions of libzip call it ZIP_ER_TRUNCATED_ZIP.
    if (code == ZIP_ER_NOZIP || code == truncatedZip)
        throwCutShort("the zip directory at its end is missing");
    if (code == ZIP_ER_CRC)
        throwDamaged(subject + " does not match its checksum");
    const QString cause = subject + " cannot be read (" + QString::fromUtf8(zip_error_strerror(error)).toLower() + ')';
    if (code == ZIP_ER_COMPNOTSUPP || code == ZIP_ER_ENCRNOTSUPP || code == ZIP_ER_NOPASSWD)
        throw ReadError{cause, "Pack the archive again, with the usual compression and no password."};
    throwDamaged(cause);
}

QString memberSubject(std::string_view name)
{
    return "its member " + toQString(name);
}

} // namespace

ZipStream::ZipStream(zip_file* file, const ZipMember& member)
    : m_file(file, zip_fclose)
    , m_name(member.name)
    , m_remaining(member.size)
{
}

std::string_view ZipStream::read(std::span<char> buffer)
{
    const zip_int64_t count = zip_fread(m_file.get(), buffer.data(), buffer.size());
    if (count < 0)
        throwZipError(memberSubject(m_name), zip_file_get_error(m_file.get()));
    const auto size = static_cast<std::size_t>(count);
    if (size > m_remaining || (size == 0 && !buffer.empty() && m_remaining > 0))
        throwDamaged(memberSubject(m_name) + " has another size than the zip directory gives");
    m_remaining -= size;
    return {buffer.data(), size};
}

ZipArchive::ZipArchive(std::string_view bytes)
    : m_bytes(bytes)
    , m_archive(nullptr, zip_discard)
{
    zip_error_t error;
    zip_error_init(&error);
    const QScopeGuard freeError([&] { zip_error_fini(&error); });
    m_source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
    if (m_source)
        m_archive.reset(zip_open_from_source(m_source, ZIP_RDONLY, &error));
    if (!m_archive) {
        zip_source_free(m_source);
        throwZipError("its zip directory", &error);
    }

    const auto count = static_cast<std::uint64_t>(zip_get_num_entries(m_archive.get(), 0));
    checkLimit(count, limits::fileOps, "keys");
    m_members.reserve(count);
    for (std::uint64_t index = 0; index < count; ++index) {
        zip_stat_t entry;
        if (zip_stat_index(m_archive.get(), index, ZIP_FL_ENC_RAW, &entry) != 0)
            throwZipError("its zip directory", zip_get_error(m_archive.get()));
        m_members.push_back({index, entry.name, entry.size, entry.comp_method != ZIP_CM_STORE, entry.crc != 0});
    }
}

std::string_view ZipArchive::storedBytes(const ZipMember& member) const
{
    if (member.isCompressed)
        throw ReadError{memberSubject(member.name) + " is compressed"};
    if (member.size == 0)
        return {};
    // libzip has no call for a member's offset, but reading one byte leaves its source just after that byte.
    ZipStream content = stream(member);
    std::array<char, 1> first = {};
    content.read(first);
    const auto offset = static_cast<std::size_t>(zip_source_tell(m_source) - 1);
    if (offset >= m_bytes.size() || member.size > m_bytes.size() - offset)
        throwCutShort(memberSubject(member.name) + " runs past the end of the file");

    // Nor does it check that the directory points at the member's own header, which ends in the name and extra fields.
    const std::size_t reach = std::min<std::size_t>(offset, member.name.size() + 0xffff);
    if (m_bytes.substr(offset - reach, reach).rfind(member.name) == std::string_view::npos)
        throwDamaged("its zip directory has another name for the member " + toQString(member.name));
    return m_bytes.substr(offset, member.size);
}

ZipStream ZipArchive::stream(const ZipMember& member) const
{
    zip_file_t* file = zip_fopen_index(m_archive.get(), member.index, 0);
    if (!file)
        throwZipError(memberSubject(member.name), zip_get_error(m_archive.get()));
    return {file, member};
}

std::string ZipArchive::unpacked(const ZipMember& member, std::size_t limit, const std::stop_token& stop) const
{
    checkLimit(member.size, limit, "bytes to unpack");
    if (!member.isCompressed && !member.hasChecksum)
        return std::string(storedBytes(member));
    std::string whole;
    std::array<char, 16384> block = {};
    ZipStream content = stream(member);
    for (std::string_view piece = content.read(block); !piece.empty(); piece = content.read(block)) {
        whole.append(piece);
        checkStop(stop);
    }
    return whole;
}

void ZipArchive::verify(const ZipMember& member, const std::stop_token& stop) const
{
    std::array<char, 16384> block = {};
    for (ZipStream content = stream(member); !content.read(block).empty();)
        checkStop(stop);
}

std::string_view firstZipMemberName(std::string_view bytes)
{
    constexpr std::size_t headerSize = 30;
    constexpr std::size_t nameSizeAt = 26;
    if (!bytes.starts_with("PK\3\4") || bytes.size() < headerSize)
        return {};
    return bytes.substr(headerSize, qFromLittleEndian<std::uint16_t>(bytes.data() + nameSizeAt));
}

} // namespace twinscope

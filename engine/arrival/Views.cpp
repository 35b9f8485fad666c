#include "engine/arrival/Views.h"

#include "engine/weights/Decoding.h"
#include "engine/weights/Elements.h"
#include "engine/weights/Layouts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace twinscope {
namespace {

Rounding roundingOfType(DataType type)
{
    switch (type) {
    case DataType::Float32:
        return {0x1p-23, 0x1p-126};
    case DataType::Float16:
        return {0x1.02p-11, 1e-7}; // Some converters raise smaller values to 1e-7.
    case DataType::BFloat16:
        return {0x1.02p-8, 0x1p-126};
    default:
        return isFloat(type) && bitsOf(type) <= 8 ? Rounding{0x1p-3, 0x1p-10} : Rounding();
    }
}

// Half of the largest step that the scales can have, judging by the range of the stored numbers.
Rounding roundingOfQuantized(const MeasuredTensor& tensor, const Statistics& stored)
{
    const DataType type = tensor.weight->tensor.type;
    if (isFloat(type))
        return {roundingOfType(type).relative, tensor.magnitude() * 0x1p-10};
    const double levels = stored.max - stored.min;
    const double halfStep = tensor.magnitude() / (levels > 0 ? levels : 100);
    // A bias has a scale for each channel, and uses little of its type's range.
    return {0x1p-22, bitsOf(type) <= 8 ? 1.05 * halfStep : std::max(4 * halfStep, tensor.magnitude() / 500)};
}

class ShiftedElements final : public Elements {
public:
    ShiftedElements(std::unique_ptr<Elements> source, std::int64_t start)
        : m_source(std::move(source))
        , m_start(start)
    {
    }

    void read(std::int64_t first, std::int64_t count, char* out) override
    {
        m_source->read(m_start + first, count, out);
    }

private:
    std::unique_ptr<Elements> m_source;
    std::int64_t m_start;
};

// The same elements in the same order, with neighbouring axes made one where they can be.
TensorView withFewestAxes(const TensorView& view)
{
    TensorView joined{view.tensor, view.start};
    for (const TensorView::Axis& axis : view.axes) {
        if (!joined.axes.empty() && joined.axes.back().stride == axis.size * axis.stride)
            joined.axes.back() = {joined.axes.back().size * axis.size, axis.stride};
        else
            joined.axes.push_back(axis);
    }
    return joined;
}

// Scales the values that the view has from the index `first` on.
void applyScaling(std::span<double> values, std::int64_t first, const TensorView& view, const Scaling& scaling)
{
    const TensorView::Axis row = view.axes.back();
    for (std::int64_t done = 0; done < std::ssize(values);) {
        const std::int64_t position = view.positionOf(first + done);
        const std::int64_t leftInRow = row.size - (first + done) % row.size;
        const std::int64_t leftInChannel = (scaling.stride - position % scaling.stride - 1) / row.stride + 1;
        const std::int64_t count = std::min({leftInRow, leftInChannel, std::ssize(values) - done});
        const double factor = scaling.at(position);
        for (double& value : values.subspan(done, count))
            value *= factor;
        done += count;
    }
}

// Reads a view from its start to its end.
class ViewReader {
public:
    ViewReader(const TensorView& view, OpenFiles& files)
        : m_tensor{.type = view.tensor->real().type}
    {
        const auto openRest = [&real = view.tensor->real(), start = view.start](const StoredTensor&, OpenFiles& open) {
            return std::make_unique<ShiftedElements>(openElements(real, open), start);
        };
        std::vector<std::int64_t> strides;
        for (const TensorView::Axis& axis : view.axes) {
            m_tensor.dims.push_back(axis.size);
            strides.push_back(axis.stride);
        }
        m_tensor.storage =
            strides == std::vector<std::int64_t>{1}
                ? Storage(openRest)
                : stridedStorage({m_tensor.type, {view.tensor->count - view.start}, openRest}, std::move(strides));
        m_elements = openElements(m_tensor, files);
    }

    std::vector<double>& next(std::int64_t count)
    {
        m_bytes.resize(count * widthOf(m_tensor.type));
        m_values.resize(count);
        m_elements->read(m_done, count, m_bytes.data());
        m_done += count;
        decodeElements(m_tensor.type, m_bytes.data(), std::span(m_values));
        return m_values;
    }

private:
    StoredTensor m_tensor;
    std::unique_ptr<Elements> m_elements;
    std::int64_t m_done = 0;
    std::vector<char> m_bytes;
    std::vector<double> m_values;
};

// The largest difference, unless rounding does not explain it.
std::optional<double> differenceOfViews(const TensorView& source, const TensorView& target, Rounding rounding,
                                        OpenFiles& files, const Scaling& scaling)
{
    constexpr std::int64_t blockSize = 1 << 16;
    ViewReader sourceReader(source, files);
    ViewReader targetReader(target, files);
    double largest = 0;
    for (std::int64_t done = 0, total = source.count(); done < total; done += blockSize) {
        const std::int64_t count = std::min(blockSize, total - done);
        double* ours = sourceReader.next(count).data();
        const double* theirs = targetReader.next(count).data();
        if (!scaling.factors.empty())
            applyScaling(std::span(ours, count), done, source, scaling);
        for (std::int64_t at = 0; at < count; ++at) {
            if (ours[at] == theirs[at])
                continue;
            if (!rounding.allows(ours[at], theirs[at]))
                return std::nullopt;
            largest = std::fmax(largest, std::abs(ours[at] - theirs[at]));
        }
    }
    return largest;
}

} // namespace

double Rounding::at(double value) const
{
    return relative * std::abs(value) + absolute;
}

bool Rounding::allows(double one, double other) const
{
    return std::isfinite(one) ? std::abs(one - other) <= at(one)
                              : one == other || (std::isnan(one) && std::isnan(other));
}

// The rounding may have come before a batch norm was folded in, which multiplies three rounded values.
void MeasuredTensor::takeAsRoundedTo(DataType narrow)
{
    type = narrow;
    rounding = roundingOfType(narrow) + roundingOfType(narrow) + roundingOfType(narrow);
}

double MeasuredTensor::magnitude() const
{
    return figures.finite == 0 ? 0 : std::max(std::abs(figures.min), std::abs(figures.max));
}

std::vector<MeasuredTensor> measureTensors(std::span<const Weight* const> weights, std::vector<Error>& errors,
                                           OpenFiles& files)
{
    std::vector<const StoredTensor*> tensors;
    for (const Weight* weight : weights) {
        tensors.push_back(&weight->tensor);
        if (weight->dequantized)
            tensors.push_back(&*weight->dequantized);
    }
    const std::vector<Result<Statistics>> figures = statisticsOf(tensors, files.stop);
    std::vector<MeasuredTensor> measured;
    std::size_t next = 0;
    for (const Weight* weight : weights) {
        const Result<Statistics>& stored = figures[next++];
        const Result<Statistics>& real = weight->dequantized ? figures[next++] : stored;
        if (!stored || !real) {
            errors.push_back(stored ? real.error() : stored.error());
            continue;
        }
        if (real->count() == 0)
            continue;
        MeasuredTensor& tensor = measured.emplace_back(MeasuredTensor{weight, real->count(), *real});
        tensor.rounding =
            weight->dequantized ? roundingOfQuantized(tensor, *stored) : roundingOfType(weight->tensor.type);
        const std::vector<double> ends = valuesAt(tensor, std::array<std::int64_t, 2>{0, tensor.count - 1}, files);
        tensor.type = weight->tensor.type;
        tensor.first = ends.front();
        tensor.last = ends.back();
    }
    return measured;
}

TensorView TensorView::whole(const MeasuredTensor& tensor)
{
    TensorView view{&tensor};
    std::int64_t stride = tensor.count;
    for (const std::int64_t size : tensor.real().dims) {
        stride /= size;
        if (size > 1)
            view.axes.push_back({size, stride});
    }
    return view.axes.empty() ? flat(tensor) : view;
}

TensorView TensorView::flat(const MeasuredTensor& tensor)
{
    return {&tensor, 0, {{tensor.count, 1}}};
}

TensorView TensorView::sliced(std::size_t axis, std::int64_t first, std::int64_t size) const
{
    TensorView part = *this;
    part.start += first * axes[axis].stride;
    part.axes[axis].size = size;
    return part;
}

std::vector<TensorView> TensorView::orders() const
{
    constexpr std::size_t mostAxes = 5;
    const auto isOuter = [](const Axis& one, const Axis& other) { return one.stride > other.stride; };
    std::vector<TensorView> all{*this};
    for (TensorView next = *this;
         axes.size() <= mostAxes && std::next_permutation(next.axes.begin(), next.axes.end(), isOuter);)
        all.push_back(next);
    return all;
}

std::int64_t TensorView::count() const
{
    std::int64_t product = 1;
    for (const Axis& axis : axes)
        product *= axis.size;
    return product;
}

std::int64_t TensorView::positionOf(std::int64_t index) const
{
    std::int64_t position = start;
    const Axis* outermost = axes.data();
    for (const Axis* axis = outermost + axes.size(); axis-- != outermost; index /= axis->size)
        position += index % axis->size * axis->stride;
    return position;
}

double Scaling::at(std::int64_t position) const
{
    return factors.empty() ? 1 : factors[position / stride % std::ssize(factors)];
}

std::vector<double> valuesAt(const MeasuredTensor& tensor, std::span<const std::int64_t> positions, OpenFiles& files)
{
    std::vector<std::size_t> forwards(positions.size());
    std::iota(forwards.begin(), forwards.end(), 0);
    std::ranges::sort(forwards, {}, [&](std::size_t at) { return positions[at]; });
    const std::unique_ptr<Elements> elements = openElements(tensor.real(), files);
    std::vector<char> bytes(widthOf(tensor.real().type));
    std::vector<double> values(positions.size());
    for (const std::size_t at : forwards) {
        elements->read(positions[at], 1, bytes.data());
        decodeElements(tensor.real().type, bytes.data(), std::span(&values[at], 1));
    }
    return values;
}

std::vector<double> allValuesOf(const MeasuredTensor& tensor, OpenFiles& files)
{
    return ViewReader(TensorView::flat(tensor), files).next(tensor.count);
}

std::vector<double> sampleOf(const TensorView& view, std::int64_t most, OpenFiles& files, const Scaling& scaling)
{
    const std::int64_t count = view.count();
    std::vector<std::int64_t> positions;
    for (std::int64_t at = 0; at < std::min(count, most); ++at)
        positions.push_back(view.positionOf(count <= most ? at : hashMix(1, at) % count));
    std::vector<double> values = valuesAt(*view.tensor, positions, files);
    for (std::size_t at = 0; at < values.size(); ++at)
        values[at] *= scaling.at(positions[at]);
    return values;
}

std::optional<ViewMatch> matchViews(const TensorView& source, const TensorView& target, Rounding rounding,
                                    OpenFiles& files, const Scaling& scaling)
{
    constexpr std::int64_t probes = 12;
    const std::vector<double> wanted = sampleOf(target, probes, files);
    const std::vector<TensorView> orders = source.orders();
    for (const TensorView& order : orders) {
        if (!std::ranges::equal(sampleOf(order, probes, files, scaling), wanted,
                                [&](double one, double other) { return rounding.allows(one, other); }))
            continue;
        if (const std::optional<double> largest =
                differenceOfViews(withFewestAxes(order), withFewestAxes(target), rounding, files, scaling))
            return ViewMatch{&order != orders.data(), *largest};
    }
    return std::nullopt;
}

} // namespace twinscope

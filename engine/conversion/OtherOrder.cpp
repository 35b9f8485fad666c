#include "engine/conversion/OtherOrder.h"

#include "engine/conversion/steps/Operations.h"

namespace twinscope::steps {
namespace {

std::optional<Value> inWrittenOrder(const Step& step, const Value& constant)
{
    Value flat = reshape(slice(constant, 1, 0, 1), {-1});
    const std::optional<View> view = composed(step.asWritten, flat.view);
    if (!view)
        return std::nullopt;
    flat.view = *view;
    return flat;
}

bool areWrittenAlike(const Step& left, const Step& right)
{
    for (const auto part : {&Step::scale, &Step::offset}) {
        if (part == &Step::scale && left.scale().view.isUniform() && right.scale().view.isUniform())
            continue; // One factor has no order, and either file may apply it earlier.
        const std::optional<Value> ours = inWrittenOrder(left, (left.*part)());
        const std::optional<Value> theirs = inWrittenOrder(right, (right.*part)());
        const std::optional<Tally> tally = ours && theirs ? tallyConstants(*ours, *theirs) : std::nullopt;
        if (!tally || tally->differing > 0)
            return false;
    }
    return true;
}

} // namespace

std::optional<Discrepancy> otherOrderAt(const StepContext& context, BySide<StepId> ids, const View& map)
{
    const Step& left = (*context.models.left)[ids.left];
    const Step& right = (*context.models.right)[ids.right];
    if (left.asWritten.rank() < 2 || left.asWritten.sizes != right.asWritten.sizes || !areWrittenAlike(left, right))
        return std::nullopt;
    Discrepancy cause{Discrepancy::Kind::Layout, ids, {left.lastOp, right.lastOp}, reorderedInput};
    if (left.kind != StepKind::Affine || left.operands[0].isConstant() || right.operands[0].isConstant())
        return cause;
    const Step& product = (*context.models.left)[left.operands[0].step];
    const Step& twin = (*context.models.right)[right.operands[0].step];
    if (product.kind != StepKind::Contraction)
        return cause;
    // To swap the operands of a product is to transpose it.
    const Sizes& sizes = left.asWritten.sizes;
    Sizes swapped = stridesOf(sizes);
    std::swap(swapped.back(), swapped.end()[-2]);
    const std::optional<View> theirs = composed(right.asWritten, map);
    if (sizes.back() == sizes.end()[-2] && theirs && theirs == composed(stridedView(sizes, swapped), left.asWritten)) {
        cause.subject = swappedOperands;
        cause.ops = {product.op, twin.op};
    }
    return cause;
}

} // namespace twinscope::steps

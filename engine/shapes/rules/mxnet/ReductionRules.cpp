// Reductions, and products of matrices and tensors.
#include "engine/shapes/rules/common/Layout.h"
#include "engine/shapes/rules/common/Reduction.h"
#include "engine/shapes/rules/mxnet/MxNetRules.h"

#include <numeric>

namespace twinscope::mxnet {
namespace {

// An empty list of axes means all of them.
Shape classicReduction(RuleContext& op, Integers axes)
{
    if (axes.empty())
        return atLeastVector(reduceAll(op, op.input(0), op.flag("keepdims"))).shape;
    if (const auto spared = op.flag("exclude") ? chosenAxes(op, op.shape(0), axes) : std::nullopt) {
        axes.clear();
        for (std::int64_t axis = 0; axis < std::ssize(*spared); ++axis) {
            if (!(*spared)[axis])
                axes.push_back(axis);
        }
    }
    return atLeastVector(reduce(op, op.input(0), axes, op.flag("keepdims"))).shape;
}

Shape reduceListedAxes(RuleContext& op)
{
    return classicReduction(op, op.intsAttr("axis").value_or(Integers()));
}

Shape positionOfExtreme(RuleContext& op)
{
    constexpr int hasNegativeAxes = 905; // Before this version, -1 means all axes.
    const bool meansAll = op.intAttr("axis") == -1 && op.graph().version() < hasNegativeAxes;
    return meansAll ? classicReduction(op, {}) : reduceListedAxes(op);
}

void numpyReduction(RuleContext& op)
{
    const bool keepsAxes = op.flag("keepdims");
    const Facts reduced = op.hasAttr("axis") ? reduce(op, op.input(0), op.requiredInts("axis"), keepsAxes)
                                             : reduceAll(op, op.input(0), keepsAxes);
    for (std::size_t output = 0; output < op.outputCount(); ++output) // Integers and booleans may be widened.
        op.setOutput(output, Facts(reduced.shape, isFloat(reduced.type) ? reduced.type : DataType::Unknown));
}

// The axes of `a` that are not summed over, then those of `b`.
Shape contract(RuleContext& op, const Integers& axesOfA, const Integers& axesOfB)
{
    if (axesOfA.size() != axesOfB.size())
        return op.fail("it sums over more axes of one input than of the other");
    const Shape left = reduce(op, op.input(0), axesOfA, false).shape;
    const Shape right = reduce(op, op.input(1), axesOfB, false).shape;
    for (std::size_t at = 0; at < axesOfA.size(); ++at)
        op.unify(op.shape(0), axesOfA[at], op.shape(1), axesOfB[at]);
    return left + right;
}

Shape classicDot(RuleContext& op)
{
    return atLeastVector(contract(op, {op.flag("transpose_a") ? 0 : -1}, {op.flag("transpose_b") ? -1 : 0})).shape;
}

Shape numpyDot(RuleContext& op)
{
    if (op.shape(0).hasRank(0) || op.shape(1).hasRank(0))
        return contract(op, {}, {});
    return contract(op, {-1}, {op.shape(1).hasRank(1) ? 0 : -2});
}

Shape contractInnerAxes(RuleContext& op)
{
    const std::int64_t count = op.requiredInt("axes");
    if (count < 0 || count > limits::rank)
        return op.fail(say("it cannot sum over %1 axes", count));
    Integers last(count);
    Integers first(count);
    std::iota(last.begin(), last.end(), -count);
    std::iota(first.begin(), first.end(), 0);
    return contract(op, last, first);
}

Shape batchedProduct(RuleContext& op)
{
    const bool hasRowsElsewhere = op.intAttr("axis", -2) != -2;
    return hasRowsElsewhere ? Shape::unknown()
                            : matmul(op, op.shape(0), op.shape(1), op.flag("transpose_a"), op.flag("transpose_b"));
}

// The fused products of attention. Projections are interleaved along the last of the axes time, batch and features.
Shape attentionScores(RuleContext& op)
{
    const Shape queries = demandRank(op, 0, 3);
    return {queries[1] * op.requiredInt("heads"), queries[0], demandRank(op, op.inputCount() > 1 ? 1 : 0, 3)[0]};
}

template <int ProjectionCount>
Shape attendedValues(RuleContext& op)
{
    const Shape projections = demandRank(op, 0, 3);
    return {demandRank(op, 1, 3)[1], projections[1], divideEvenly(op, projections[2], ProjectionCount, "the features")};
}

constexpr RuleRow reductionTable[] = {
    {"sum mean prod nansum nanprod max min sum_axis max_axis min_axis _square_sum", reduceListedAxes},
    {"norm", reduceListedAxes, "out_dtype|$0"},
    {"argmax argmin", positionOfExtreme},
    {"argmax_channel", [](RuleContext& op) { return classicReduction(op, {1}); }},
    {"moments",
     [](RuleContext& op) { op.setAllOutputs(classicReduction(op, op.intsAttr("axes").value_or(Integers()))); }},
    {"_np_sum _npi_sum _np_prod _npi_prod _npi_mean _npi_std _npi_var _npi_average", numpyReduction, "dtype"},
    {"_np_max _npi_max _np_min _npi_min", numpyReduction, "$0"},
    {"_np_all _npi_all _np_any _npi_any", numpyReduction, "bool"},
    {"_npi_argmax _npi_argmin", numpyReduction, "int64"},

    {"dot", classicDot, "$0|$1"},
    {"_np_dot _npi_dot", numpyDot, "$0|$1"},
    {"batch_dot _npx_batch_dot _npi_matmul _linalg_gemm2 linalg_gemm2", batchedProduct, "$0|$1"},
    {"_linalg_gemm linalg_gemm", [](RuleContext& op) { return op.unify(batchedProduct(op), op.shape(2)); }},
    {"_npi_tensordot",
     [](RuleContext& op) { return contract(op, op.requiredInts("a_axes_summed"), op.requiredInts("b_axes_summed")); }},
    {"_npi_tensordot_int_axes", contractInnerAxes},
    {"_npi_einsum", [](RuleContext& op) { return einsum(op, op.textAttr("subscripts"), true); }},
    {"_linalg_potrf _linalg_potri _linalg_inverse _npi_inv _npi_cholesky", sameShapeRule},
    {"_linalg_syrk",
     [](RuleContext& op) { return matmul(op, op.shape(0), op.shape(0), op.flag("transpose"), !op.flag("transpose")); }},
    {"_contrib_count_sketch", [](RuleContext& op) { return op.shape(0).with(-1, op.requiredInt("out_dim")); }},
    {"_contrib_fft", [](RuleContext& op) { return op.shape(0).with(-1, op.shape(0)[-1] * 2); }},
    {"_contrib_ifft",
     [](RuleContext& op) { return op.shape(0).with(-1, divideEvenly(op, op.shape(0)[-1], 2, "the last axis")); }},
    {"_linalg_trmm _linalg_trsm _npi_solve", [](RuleContext& op) { return op.shape(1); }},
    {"_linalg_sumlogdiag _linalg_det _linalg_slogdet",
     [](RuleContext& op) {
         op.setAllOutputs(classicReduction(op, {-2, -1}));
     }},
    {"_contrib_interleaved_matmul_selfatt_qk _contrib_interleaved_matmul_encdec_qk", attentionScores},
    {"_contrib_interleaved_matmul_selfatt_valatt", attendedValues<3>},
    {"_contrib_interleaved_matmul_encdec_valatt", attendedValues<2>},
};

} // namespace

std::span<const RuleRow> reductionRows()
{
    return reductionTable;
}

} // namespace twinscope::mxnet

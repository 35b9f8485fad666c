#include "engine/symbolic/DimPool.h"
#include "engine/symbolic/DimText.h"
#include "engine/symbolic/Number.h"
#include "tests/support/Suite.h"

#include <cmath>
#include <random>

using namespace twinscope;

namespace {

using SymbolValues = IdVector<SymbolId, std::int64_t>;

struct Symbols {
    DimPool pool;
    Dim h = pool.newSymbol(1);
    Dim w = pool.newSymbol(1);
    Dim k = pool.newSymbol(0);
};

std::string textOf(Dim dim)
{
    return expressionText(dim, [](SymbolId id) { return std::string_view("hwk").substr(indexOf(id), 1); });
}

// Reads an expression with Python's precedence, which checks the text that scripts are given.
class PythonReader {
public:
    PythonReader(std::string_view text, const SymbolValues& values)
        : m_rest(text)
        , m_values(values)
    {
    }

    Dim sum()
    {
        Dim total = product();
        while (m_rest.starts_with('+') || m_rest.starts_with('-'))
            total = takes("+") ? total + product() : (takes("-"), total - product());
        return total;
    }

private:
    bool takes(std::string_view token)
    {
        const bool isThere = m_rest.starts_with(token);
        m_rest.remove_prefix(isThere ? token.size() : 0);
        return isThere;
    }

    Dim product()
    {
        Dim total = factor();
        while (m_rest.starts_with('*') || m_rest.starts_with('/'))
            total = takes("*") ? total * factor() : (takes("//"), floorDiv(total, factor()));
        return total;
    }

    Dim listed(Dim (*combine)(Dim, Dim))
    {
        Dim value = sum();
        while (takes(","))
            value = combine(value, sum());
        takes(")");
        return value;
    }

    Dim factor()
    {
        if (takes("-"))
            return -factor();
        if (takes("(") || takes("min("))
            return listed(minOf);
        if (takes("max("))
            return listed(maxOf);
        for (const SymbolId id : m_values.ids()) {
            if (takes(std::string_view("hwk").substr(indexOf(id), 1)))
                return m_values[id];
        }
        std::size_t length = 0;
        const std::int64_t number = std::stoll(std::string(m_rest), &length);
        m_rest.remove_prefix(length);
        return number;
    }

    std::string_view m_rest;
    const SymbolValues& m_values;
};

// A random expression, and its value at one point by plain integer arithmetic.
class ExpressionMaker {
public:
    explicit ExpressionMaker(unsigned seed)
        : m_random(seed)
    {
        values = {between(1, 40), between(1, 40), between(0, 6)};
    }

    std::int64_t between(std::int64_t low, std::int64_t high)
    {
        return low + std::int64_t(m_random() % (high - low + 1));
    }

    std::pair<Dim, std::int64_t> make(int depth)
    {
        if (depth == 0) {
            const std::int64_t number = between(-9, 9);
            const auto pick = idAt<SymbolId>(between(0, 3));
            const Dim leaves[] = {symbols.h, symbols.w, symbols.k, number};
            return {leaves[indexOf(pick)], indexOf(pick) < values.size() ? values[pick] : number};
        }
        const auto [a, x] = make(depth - 1);
        auto [b, y] = make(static_cast<int>(between(0, depth - 1)));
        const std::int64_t operation = between(0, 10);
        if (operation >= 6 && (y == 0 || between(0, 3) > 0))
            b = y = between(1, 8) * (between(0, 5) == 0 ? -1 : 1);
        const auto floored = [](std::int64_t p, std::int64_t q) {
            return std::int64_t(std::floor(double(p) / double(q)));
        };
        switch (operation) {
        case 0:
            return {a + b, x + y};
        case 1:
            return {a - b, x - y};
        case 2:
            return {a * b, x * y};
        case 3:
            return {minOf(a, b), std::min(x, y)};
        case 4:
            return {maxOf(a, b), std::max(x, y)};
        case 5:
            return {oneIfLess(a, b), x < y};
        case 6:
            return {ceilDiv(a, b), -floored(-x, y)};
        case 7:
            return {truncDiv(a, b), x / y};
        case 8:
            return {floorMod(a, b), x - y * floored(x, y)};
        default:
            return {floorDiv(a, b), floored(x, y)};
        }
    }

    Symbols symbols;
    SymbolValues values;

private:
    std::mt19937 m_random;
};

} // namespace

class TestDim : public QObject {
    Q_OBJECT

private slots:
    void expressionsReadSimply()
    {
        const Symbols s;
        QCOMPARE(textOf(ceilDiv(ceilDiv(ceilDiv(s.h, 2), 4), 4)), "(h+31)//32");
        QCOMPARE(textOf(floorDiv(s.h - 3, 2) + 1), "(h-1)//2");
        QCOMPARE(textOf(floorDiv(3 * s.h, 4)), "3*h//4");
        QCOMPARE(textOf(s.h + floorMod(-s.h, 16)), "16*((h+15)//16)");
        QCOMPARE(textOf(floorDiv((s.h - 2) * (s.w + 1) * 12, 4 * s.w + 4)), "3*h-6");
        QCOMPARE(textOf(maxOf(s.h, minOf(s.h, 512))), "h");
        QCOMPARE(textOf(maxOf(s.h - 5, 0)), "max(h-5,0)");
        QCOMPARE(textOf(minOf(2 * ceilDiv(s.h, 2), s.h)), "h");
        QCOMPARE(textOf(1000 - s.k), "1000-k");
        QCOMPARE(textOf(maxOf(s.h * s.w, s.w)), "h*w");
    }

    void overflowAndDivisionByZeroAreUnknown()
    {
        const Dim largest = std::numeric_limits<std::int64_t>::max();
        QCOMPARE((largest + 1).reason(), Reason::Overflow);
        QCOMPARE((largest * 2 - 1).reason(), Reason::Overflow);
        QCOMPARE(floorDiv(-largest - 1, -1).reason(), Reason::Overflow);
        QVERIFY(!floorDiv(4, 0).isKnown());
    }

    void growingExpressionsGiveUp()
    {
        const Symbols s;
        Dim grown = s.h;
        for (int step = 0; step < 10; ++step)
            grown = grown * (grown + s.w);
        QCOMPARE(grown.reason(), Reason::Complex);
    }

    void anAssumptionBoundsItsSymbol()
    {
        const Symbols s;
        QVERIFY(!provablyAtMost(5, s.h));
        DimPool::assumeAtMost(1, floorDiv(s.h - 3, 2));
        QVERIFY(provablyAtMost(5, s.h));
        QVERIFY(!provablyAtMost(6, s.h));
    }

    void fractionsAreFollowedOnlyWhileExact()
    {
        const Symbols s;
        QCOMPARE(textOf((Number(s.h) * Number::real(1.5)).floor()), "3*h//2");
        QCOMPARE(textOf((Number(s.h) / 3).ceil()), "(h+2)//3");
        QVERIFY(!(Number(s.h) * Number::real(0.7)).isKnown());
        QVERIFY(!(Number(s.h) / 3 * 3).isKnown());
    }

    void arithmeticTextAndBoundsAgreeWithIntegers()
    {
        constexpr unsigned trials = 1500;
        unsigned known = 0;
        for (unsigned seed = 0; seed < trials; ++seed) {
            ExpressionMaker maker(seed);
            if (const auto [fact, value] = maker.make(1); seed % 2 == 0)
                DimPool::assumeAtMost(value - maker.between(0, 2), fact);
            const auto [dim, value] = maker.make(3);
            if (!dim.isKnown())
                continue;
            ++known;
            const std::string text = textOf(dim);
            const QByteArray where = "seed " + QByteArray::number(seed) + ": " + text.c_str();
            QVERIFY2(evaluate(dim, maker.values) == value, where);
            QVERIFY2(PythonReader(text, maker.values).sum() == value, where);
            QVERIFY2(!provablyLess(dim, value) && !provablyLess(value, dim), where);
        }
        QVERIFY(known > trials * 9 / 10);
    }

    void equalExpressionsHaveOneForm()
    {
        for (unsigned seed = 0; seed < 400; ++seed) {
            ExpressionMaker maker(seed);
            const Symbols& s = maker.symbols;
            const auto linear = [&] {
                return s.h * maker.between(-4, 4) + s.w * maker.between(-4, 4) + maker.between(-9, 9);
            };
            const Dim a = linear();
            const Dim b = linear();
            const Dim c = linear();
            const Dim m = maker.between(1, 9);
            const Dim n = maker.between(1, 9);
            const QByteArray where = "seed " + QByteArray::number(seed);
            QVERIFY2(a * (b + c) == c * a + a * b, where);
            // A half has two forms, which the bounds show to be equal.
            const Dim shifted = floorDiv(a + b * m, m) - b;
            QVERIFY2(floorMod(m, 2) == 0 ? provablyEqual(shifted, floorDiv(a, m)) : shifted == floorDiv(a, m), where);
            QVERIFY2(floorDiv(a * n, m * n) == floorDiv(a, m), where);
            QVERIFY2(ceilDiv(a, m) == -floorDiv(-a, m), where);
            QVERIFY2(floorDiv(floorDiv(s.h + n, m), n) == floorDiv(s.h + n, m * n), where);
            QVERIFY2(maxOf(a, b) == maxOf(b, a), where);
            QVERIFY2(maxOf(a, b) * m + n == maxOf(a * m + n, b * m + n), where);
            QVERIFY2(b == 0 || floorDiv(a * b, b) == a, where);
        }
    }
};

TWINSCOPE_SUITE(TestDim);
#include "TestDim.moc"

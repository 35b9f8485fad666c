// A value, or the reason why there is none.
#pragma once

#include <QString>

#include <utility>
#include <variant>

namespace twinscope {

struct Error {
    QString message; // What went wrong and where, with the actual values.
    QString advice;  // What to do next. May be empty.

    QString text() const { return advice.isEmpty() ? message : message + u'\n' + advice; }
};

template <typename Value>
class [[nodiscard]] Result {
public:
    Result(Value value)
        : m_state(std::move(value))
    {
    }
    Result(Error error)
        : m_state(std::move(error))
    {
    }

    explicit operator bool() const { return m_state.index() == 0; }
    Value& operator*() { return std::get<0>(m_state); }
    const Value& operator*() const { return std::get<0>(m_state); }
    Value* operator->() { return &**this; }
    const Value* operator->() const { return &**this; }
    const Error& error() const { return std::get<1>(m_state); }

private:
    std::variant<Value, Error> m_state;
};

// The result of a step that yields nothing but may fail.
struct Done {};
using Status = Result<Done>;

} // namespace twinscope

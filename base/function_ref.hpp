#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace base {

template <class Signature>
class FunctionRef;

/// A callback parameter that never allocates. It does not own the callable, so never store one.
template <class Return, class... Args>
class FunctionRef<Return(Args...)> {
 public:
  template <class Callable>
    requires(!std::is_same_v<Callable, FunctionRef> &&
             std::is_invocable_r_v<Return, const Callable&, Args...>)
  FunctionRef(const Callable& callable)
      : callable_(std::addressof(callable)),
        call_([](const void* target, Args&&... args) -> Return {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(args)...);
        }) {}

  Return operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Return (*call_)(const void*, Args&&...);
};

}  // namespace base

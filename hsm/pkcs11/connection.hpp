#pragma once

#include <p11-kit/pkcs11.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "hsm/custody.hpp"

// Inside hsm/pkcs11/ only. Whatever calls the module throws DeviceFailure.
namespace hsm::pkcs11 {

class Module;

/// A token, and how to log in to it. Any thread may use it.
class Token {
 public:
  explicit Token(const Settings& settings);
  ~Token();

 private:
  friend class Connection;

  std::shared_ptr<Module> module_;
  std::string label_;
  std::string pin_;
  /// A token locks itself after a few wrong PINs, so one is never tried twice.
  std::atomic<bool> pin_refused_ = false;
};

/// The attributes of an object. It points to the bytes that it is given.
class Template {
 public:
  Template& number(CK_ATTRIBUTE_TYPE type, CK_ULONG number);
  Template& bytes(CK_ATTRIBUTE_TYPE type, std::string_view bytes);
  Template& yes(std::initializer_list<CK_ATTRIBUTE_TYPE> types) { return flags(types, true); }
  Template& no(std::initializer_list<CK_ATTRIBUTE_TYPE> types) { return flags(types, false); }

  [[nodiscard]] CK_ATTRIBUTE* data() { return attributes_.data(); }
  [[nodiscard]] CK_ULONG size() const { return attributes_.size(); }

 private:
  Template& flags(std::initializer_list<CK_ATTRIBUTE_TYPE> types, bool set);

  std::vector<CK_ATTRIBUTE> attributes_;
  std::vector<std::unique_ptr<CK_ULONG>> numbers_;
};

/// PKCS#11 has no `const`, and does not write to its inputs.
[[nodiscard]] inline CK_BYTE* input(std::string_view bytes) {
  return reinterpret_cast<CK_BYTE*>(const_cast<char*>(bytes.data()));
}

/// A session that is logged in, for one thread.
class Connection {
 public:
  explicit Connection(std::shared_ptr<Token> token);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// Calls a function whose first argument is the session.
  template <class Function, class... Arguments>
  void call(const char* action, Function CK_FUNCTION_LIST::* function, Arguments... arguments) {
    check(action, try_call(function, arguments...));
  }
  template <class Function, class... Arguments>
  CK_RV try_call(Function CK_FUNCTION_LIST::* function, Arguments... arguments) {
    return is_lost() ? CKR_SESSION_CLOSED : (functions_->*function)(session_, arguments...);
  }
  void check(const char* action, CK_RV status);

  /// For a call that adds an object to the token or removes one. SoftHSM 2.6 spoils an object that
  /// another thread's search reads while it is being written.
  template <class Function, class... Arguments>
  void change_token(const char* action, Function CK_FUNCTION_LIST::* function,
                    Arguments... arguments) {
    const std::lock_guard no_search(objects());
    call(action, function, arguments...);
  }

  /// CK_INVALID_HANDLE if there is none.
  [[nodiscard]] CK_OBJECT_HANDLE find(Template& wanted);

 private:
  /// Once a session is lost, the module may give any old handle to another thread's new session.
  [[nodiscard]] bool is_lost() const;
  [[nodiscard]] std::mutex& objects() const;
  [[nodiscard]] CK_SLOT_ID find_slot();
  void log_in();

  std::shared_ptr<Token> token_;
  CK_FUNCTION_LIST* functions_;
  std::uint64_t epoch_;
  CK_SESSION_HANDLE session_ = CK_INVALID_HANDLE;
};

/// An object that lasts no longer than its session, and is destroyed when this goes.
struct Temporary {
  explicit Temporary(Connection& owner) : connection(owner) {}
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    if (handle != CK_INVALID_HANDLE)
      connection.try_call(&CK_FUNCTION_LIST::C_DestroyObject, handle);
  }

  Connection& connection;
  CK_OBJECT_HANDLE handle = CK_INVALID_HANDLE;
};

}  // namespace hsm::pkcs11

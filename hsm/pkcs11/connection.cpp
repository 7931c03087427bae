#include "hsm/pkcs11/connection.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "hsm/patience.hpp"

namespace hsm::pkcs11 {

/// A loaded library. It is never unloaded, since a stuck thread may still be inside it.
class Module {
 public:
  /// One for each file, because a library is initialized and finalized for the whole process.
  static std::shared_ptr<Module> load(const Settings& settings) {
    static std::mutex mutex;
    static std::map<std::filesystem::path, std::weak_ptr<Module>> loaded;
    const std::lock_guard lock(mutex);
    auto module = loaded[settings.module].lock();
    if (!module) loaded[settings.module] = module = std::make_shared<Module>(settings);
    return module;
  }

  explicit Module(const Settings& settings) : patience_(settings.timeout) {
    void* const library = ::dlopen(absolute(settings.module).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
      // NOLINTNEXTLINE(concurrency-mt-unsafe): the C library keeps the message for each thread.
      throw DeviceFailure(fmt::format("hsm.module cannot be loaded: {}", ::dlerror()));
    }
    const auto list = reinterpret_cast<CK_C_GetFunctionList>(::dlsym(library, "C_GetFunctionList"));
    if (list == nullptr || list(&functions) != CKR_OK) {
      throw DeviceFailure("hsm.module is not a PKCS#11 module");
    }
  }

  ~Module() {
    [[maybe_unused]] const auto finalized = within(patience_, [finalize = functions->C_Finalize] {
      finalize(nullptr);
      return base::Result<>();
    });
  }

  CK_FUNCTION_LIST* functions = nullptr;
  std::mutex connecting;
  std::mutex objects;
  std::atomic<std::uint64_t> epoch = 0;  ///< Rises when sessions are lost.

 private:
  std::chrono::milliseconds patience_;
};

namespace {

std::string read_token_pin(const std::filesystem::path& file) {
  using std::filesystem::perms;
  auto text = base::read_file(file, 4096);
  if (!text) throw DeviceFailure(text.error().text());
  std::string_view line = *text;
  if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  std::string pin(base::trim(line));
  wipe(*text);
  std::error_code unknown;
  if ((status(file, unknown).permissions() & (perms::group_all | perms::others_all)) !=
      perms::none) {
    throw DeviceFailure(file.string() + ": other users can reach the PIN; run chmod 600 on it");
  }
  if (pin.empty() || pin.find('\0') != std::string::npos) {
    throw DeviceFailure(file.string() + ": it must hold the token's PIN, in UTF-8");
  }
  return pin;
}

bool means_lost_session(CK_RV status) {
  return status == CKR_SESSION_HANDLE_INVALID || status == CKR_SESSION_CLOSED ||
         status == CKR_DEVICE_REMOVED || status == CKR_TOKEN_NOT_PRESENT ||
         status == CKR_CRYPTOKI_NOT_INITIALIZED;
}

}  // namespace

Token::Token(const Settings& settings)
    : module_(Module::load(settings)),
      label_(settings.token),
      pin_(read_token_pin(settings.pin_file)) {}

Token::~Token() { wipe(pin_); }

Template& Template::number(CK_ATTRIBUTE_TYPE type, CK_ULONG number) {
  CK_ULONG* const kept = numbers_.emplace_back(std::make_unique<CK_ULONG>(number)).get();
  attributes_.push_back({type, kept, sizeof number});
  return *this;
}

Template& Template::bytes(CK_ATTRIBUTE_TYPE type, std::string_view bytes) {
  attributes_.push_back({type, input(bytes), bytes.size()});
  return *this;
}

Template& Template::flags(std::initializer_list<CK_ATTRIBUTE_TYPE> types, bool set) {
  for (const CK_ATTRIBUTE_TYPE type : types) bytes(type, std::string_view(set ? "\1" : "", 1));
  return *this;
}

Connection::Connection(std::shared_ptr<Token> token)
    : token_(std::move(token)), functions_(token_->module_->functions) {
  const std::lock_guard lock(token_->module_->connecting);
  epoch_ = token_->module_->epoch;
  CK_C_INITIALIZE_ARGS arguments{};
  arguments.flags = CKF_OS_LOCKING_OK;
  const CK_RV started = functions_->C_Initialize(&arguments);
  if (started != CKR_CRYPTOKI_ALREADY_INITIALIZED) check("start", started);
  check("open a session",
        functions_->C_OpenSession(find_slot(), CKF_SERIAL_SESSION | CKF_RW_SESSION, nullptr,
                                  nullptr, &session_));
  try {
    log_in();
  } catch (const DeviceFailure&) {
    try_call(&CK_FUNCTION_LIST::C_CloseSession);
    throw;
  }
}

Connection::~Connection() { try_call(&CK_FUNCTION_LIST::C_CloseSession); }

CK_SLOT_ID Connection::find_slot() {
  CK_ULONG count = 0;
  check("list its slots", functions_->C_GetSlotList(CK_TRUE, nullptr, &count));
  std::vector<CK_SLOT_ID> slots(count);
  check("list its slots", functions_->C_GetSlotList(CK_TRUE, slots.data(), &count));
  slots.resize(count);
  std::erase_if(slots, [&](CK_SLOT_ID slot) {
    CK_TOKEN_INFO info{};
    return functions_->C_GetTokenInfo(slot, &info) != CKR_OK ||
           base::trim({reinterpret_cast<const char*>(info.label), sizeof info.label}) !=
               token_->label_;
  });
  if (slots.size() == 1) return slots[0];
  throw DeviceFailure(fmt::format("the HSM has {} token with the label `{}`",
                                  slots.empty() ? "no" : "more than one", token_->label_));
}

void Connection::log_in() {
  const std::string& pin = token_->pin_;
  const CK_RV status = token_->pin_refused_
                           ? CKR_PIN_INCORRECT
                           : try_call(&CK_FUNCTION_LIST::C_Login, CKU_USER, input(pin), pin.size());
  if (status == CKR_PIN_INCORRECT || status == CKR_PIN_LEN_RANGE || status == CKR_PIN_LOCKED) {
    token_->pin_refused_ = true;
    throw DeviceFailure("the token refuses the PIN in hsm.pin_file");
  }
  if (status != CKR_USER_ALREADY_LOGGED_IN) check("log in", status);
}

bool Connection::is_lost() const { return token_->module_->epoch != epoch_; }

std::mutex& Connection::objects() const { return token_->module_->objects; }

void Connection::check(const char* action, CK_RV status) {
  if (status == CKR_OK) return;
  if (means_lost_session(status)) {
    std::uint64_t ours = epoch_;
    token_->module_->epoch.compare_exchange_strong(ours, ours + 1);
  }
  throw DeviceFailure(fmt::format("the HSM cannot {}: PKCS#11 error 0x{:X}", action, status));
}

CK_OBJECT_HANDLE Connection::find(Template& wanted) {
  CK_OBJECT_HANDLE object = CK_INVALID_HANDLE;
  CK_ULONG found = 0;
  const std::lock_guard no_change(objects());
  call("search", &CK_FUNCTION_LIST::C_FindObjectsInit, wanted.data(), wanted.size());
  call("search", &CK_FUNCTION_LIST::C_FindObjects, &object, CK_ULONG{1}, &found);
  call("search", &CK_FUNCTION_LIST::C_FindObjectsFinal);
  return found == 1 ? object : CK_INVALID_HANDLE;
}

}  // namespace hsm::pkcs11

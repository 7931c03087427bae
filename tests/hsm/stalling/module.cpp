// A PKCS#11 module that passes everything on to SoftHSM2, unless the folder that
// $STALLING_PKCS11_FOLDER names has one of these files:
//
//   hang   Calls wait until it is removed.
//   fail   Calls give CKR_DEVICE_ERROR until it is removed.
//   lose   The next call removes it, and finds that every session has been closed.

#include <dlfcn.h>
#include <p11-kit/pkcs11.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace {

CK_FUNCTION_LIST* real = nullptr;
CK_FUNCTION_LIST ours;

std::string control(const char* name) {
  const char* const folder = ::secure_getenv("STALLING_PKCS11_FOLDER");
  return folder != nullptr ? std::string(folder) + "/" + name : "";
}

bool is_set(const char* name) { return ::access(control(name).c_str(), F_OK) == 0; }

void close_all_sessions() {
  CK_SLOT_ID slots[16];
  CK_ULONG count = 16;
  if (real->C_GetSlotList(CK_TRUE, slots, &count) != CKR_OK) return;
  for (CK_ULONG i = 0; i < count; ++i) real->C_CloseAllSessions(slots[i]);
}

template <auto Function, bool MayFail, class... Arguments>
CK_RV forward(Arguments... arguments) {
  while (is_set("hang")) ::usleep(2000);
  if (MayFail && is_set("fail")) return CKR_DEVICE_ERROR;
  if (MayFail && ::unlink(control("lose").c_str()) == 0) close_all_sessions();
  return (real->*Function)(arguments...);
}

template <bool MayFail, auto... Functions>
void intercept() {
  ((ours.*Functions = forward<Functions, MayFail>), ...);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the standard names it.
extern "C" CK_RV C_GetFunctionList(CK_FUNCTION_LIST** list) {
  using Api = CK_FUNCTION_LIST;
  if (real == nullptr) {
    void* const library = ::dlopen(SOFTHSM_MODULE, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return CKR_GENERAL_ERROR;
    reinterpret_cast<CK_C_GetFunctionList>(::dlsym(library, "C_GetFunctionList"))(&real);
    ours = *real;
    intercept<true, &Api::C_OpenSession, &Api::C_EncryptInit, &Api::C_DecryptInit, &Api::C_SignInit,
              &Api::C_DeriveKey, &Api::C_WrapKey, &Api::C_UnwrapKey, &Api::C_GenerateKey>();
    intercept<false, &Api::C_CloseSession, &Api::C_DestroyObject, &Api::C_Finalize>();
  }
  *list = &ours;
  return CKR_OK;
}

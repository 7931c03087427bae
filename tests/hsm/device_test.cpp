#include <dlfcn.h>
#include <p11-kit/pkcs11.h>

#include <thread>

#include "hsm/pkcs11/token.hpp"
#include "tests/hsm/rig.hpp"

namespace hsm {
namespace {

using namespace std::chrono_literals;

void wait_until(const std::function<bool()>& holds) {
  for (int tries = 0; !holds(); ++tries) {
    ASSERT_LT(tries, 30'000) << "it never happened";
    std::this_thread::sleep_for(2ms);
  }
}

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

class InToken : public Rig {
 protected:
  void SetUp() override {
    create(Backend::pkcs11);
    add(KeyUsage::mac, "2B7E151628AED2A6ABF7158809CF4F3C", Algorithm::aes, "mac");
  }

  void restart_impatient(std::size_t threads) {
    settings.threads = threads;
    settings.timeout = 200ms;
    restart();
  }

  /// `none` if it did not answer in time. The MAC is SP 800-38B's, of the empty message.
  Verdict check() {
    const auto found = device().call([](Session& session) -> base::Result<Verdict> {
      return session.verify_mac({"mac", MacAlgorithm::cmac}, "", unhex("BB1D6929")).verdict;
    });
    return found.value_or(Verdict::none);
  }

  void set(const char* control) { static_cast<void>(folder.write(control, "")); }
};

TEST_F(InToken, AHungDeviceTimesOutThenRefusesAtOnceThenRecovers) {
  restart_impatient(2);
  const std::ptrdiff_t without_device = thread_count() - 3;
  set("hang");
  wait_until([&] {
    EXPECT_EQ(check(), Verdict::none);
    return device().health().stuck;
  });
  EXPECT_GE(device().health().timeouts, 2U);
  bool refused = false;
  device().submit([](Session&) { FAIL(); }, [&](bool in_time) { refused = !in_time; });
  EXPECT_TRUE(refused);
  EXPECT_THAT(refusal(rotate()), testing::HasSubstr("does not answer"));
  remove(folder / "hang");
  wait_until([&] { return check() == Verdict::passed; });
  EXPECT_FALSE(device().health().stuck);
  // The other thread may not be back yet, and must not be left in the module as the program ends.
  node->device.reset();
  wait_until([&] { return thread_count() <= without_device; });
}

TEST_F(InToken, StoppingLeavesAStuckThreadAndAnswersEveryone) {
  restart_impatient(1);
  const std::ptrdiff_t without_device = thread_count() - 2;
  set("hang");
  std::atomic<int> failed = 0;
  for (int i = 0; i < 5; ++i) {
    device().submit(
        [](Session& session) {
          std::ignore = session.make_mac({"mac", MacAlgorithm::cmac}, 0, "");
        },
        [&](bool in_time) { failed += in_time ? 0 : 1; });
  }
  node->device.reset();
  EXPECT_EQ(failed, 5);
  remove(folder / "hang");
  wait_until([&] { return thread_count() <= without_device; });
  EXPECT_EQ(failed, 5);
}

TEST_F(InToken, TheQueueIsBounded) {
  std::promise<void> release;
  std::atomic<std::size_t> answered = 0;
  std::atomic<std::size_t> refused = 0;
  const auto count = [&](bool in_time) { ++(in_time ? answered : refused); };
  device().submit([held = release.get_future().share()](Session&) { held.wait(); }, count);
  wait_until([&] { return device().health().waiting == 0; });
  for (std::size_t i = 0; i < Device::max_waiting + 3; ++i) device().submit([](Session&) {}, count);
  EXPECT_EQ(refused, 3U);
  release.set_value();
  device().stop();
  EXPECT_EQ(answered, Device::max_waiting + 1);
  EXPECT_EQ(check(), Verdict::none);
}

TEST_F(InToken, AFailingDeviceGivesNoVerdictUntilItIsMended) {
  EXPECT_EQ(check(), Verdict::passed);
  set("fail");
  EXPECT_EQ(check(), Verdict::device_failed);
  EXPECT_EQ(device().health().failures, 1U);
  EXPECT_THAT(refusal(rotate()), testing::HasSubstr("PKCS#11 error 0x30"));
  remove(folder / "fail");
  EXPECT_EQ(check(), Verdict::passed);
}

TEST_F(InToken, ALostSessionIsReopenedUnnoticed) {
  EXPECT_EQ(check(), Verdict::passed);
  set("lose");
  EXPECT_EQ(check(), Verdict::passed);
  EXPECT_FALSE(exists(folder / "lose"));
  EXPECT_EQ(device().health().failures, 0U);
}

TEST_F(InToken, KeysAreMadeWhileOtherThreadsSearchTheToken) {
  const MasterId known = got(first_master(settings)).id();
  std::vector<std::jthread> searchers;
  searchers.reserve(3);
  for (int i = 0; i < 3; ++i) {
    searchers.emplace_back([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) EXPECT_NO_THROW((void)pkcs11::find_master(settings, known));
    });
  }
  for (int i = 0; i < 10; ++i) {
    const auto made = first_master(settings);
    ASSERT_EQ(refusal(made), "none");
    EXPECT_NO_THROW((void)pkcs11::find_master(settings, made->id()));
  }
}

TEST_F(InToken, NoKeyInTheTokenCanBeRead) {
  got(keep("chain", generate(KeyUsage::signing, Algorithm::secp256k1)));
  EXPECT_EQ(check(), Verdict::passed);
  CK_FUNCTION_LIST* api = nullptr;
  reinterpret_cast<CK_C_GetFunctionList>(
      ::dlsym(::dlopen(STALLING_MODULE, RTLD_NOW), "C_GetFunctionList"))(&api);
  std::array<CK_ULONG, 16> handles{};
  CK_ULONG count = handles.size();
  CK_SESSION_HANDLE session = 0;
  ASSERT_EQ(api->C_GetSlotList(CK_TRUE, handles.data(), &count), CKR_OK);
  ASSERT_EQ(api->C_OpenSession(handles[0], CKF_SERIAL_SESSION, nullptr, nullptr, &session), CKR_OK);
  api->C_FindObjectsInit(session, nullptr, 0);
  api->C_FindObjects(session, handles.data(), handles.size(), &count);
  EXPECT_EQ(count, 4U) << "the master key's halves, the signing key and the MAC key";
  for (const CK_OBJECT_HANDLE key : std::span(handles).first(count)) {
    CK_BBOOL extractable = CK_TRUE;
    std::array<CK_ATTRIBUTE, 2> wanted{
        {{CKA_EXTRACTABLE, &extractable, 1}, {CKA_VALUE, nullptr, 0}}};
    EXPECT_EQ(api->C_GetAttributeValue(session, key, wanted.data(), 2), CKR_ATTRIBUTE_SENSITIVE);
    EXPECT_EQ(extractable, CK_FALSE);
  }
  api->C_CloseSession(session);
}

TEST_F(InToken, WrongSettingsAreNamed) {
  const auto refusal_with = [&, right = settings](const auto& change) -> std::string {
    change(settings = right);
    try {
      restart();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "none";
  };
  got(base::create_private_file(folder / "wrong", "9999"));
  EXPECT_THAT(refusal_with([](Settings& s) { s.token = "other"; }),
              testing::HasSubstr("no token with the label `other`"));
  EXPECT_THAT(refusal_with([&](Settings& s) { s.pin_file = folder / "wrong"; }),
              testing::HasSubstr("refuses the PIN"));
  EXPECT_THAT(refusal_with([&](Settings& s) { s.module = folder / "none.so"; }),
              testing::HasSubstr("cannot be loaded"));
  EXPECT_THAT(refusal_with([](Settings& s) { s.module.clear(); }),
              testing::HasSubstr("[hsm] must name"));
  EXPECT_EQ(refusal_with([](Settings&) {}), "none");
}

}  // namespace
}  // namespace hsm

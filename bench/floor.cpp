// A host that is only durable: it appends 128 bytes of each request to LMDB, one commit
// for each batch, and approves. It decides nothing.   usage: floor PORT FOLDER
#include <lmdb.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "bench/wire.hpp"

namespace {

using bench::must;
using namespace std::string_view_literals;

class Journal {
 public:
  explicit Journal(const std::string& folder) {
    must(mdb_env_create(&env_) == 0 && mdb_env_set_mapsize(env_, std::size_t{1} << 36U) == 0 &&
             mdb_env_open(env_, folder.c_str(), 0, 0600) == 0,
         "cannot open LMDB");
  }

  void append(std::string& batch) {
    MDB_txn* transaction = nullptr;
    MDB_dbi table = 0;
    ++sequence_;
    MDB_val key{sizeof sequence_, &sequence_};
    MDB_val value{batch.size(), batch.data()};
    must(mdb_txn_begin(env_, nullptr, 0, &transaction) == 0 &&
             mdb_dbi_open(transaction, nullptr, MDB_INTEGERKEY, &table) == 0 &&
             mdb_put(transaction, table, &key, &value, MDB_APPEND) == 0 &&
             mdb_txn_commit(transaction) == 0,
         "cannot commit");
  }

 private:
  MDB_env* env_ = nullptr;
  std::size_t sequence_ = 0;
};

struct Pending {
  std::mutex mutex;
  std::condition_variable wake;
  std::string records;
  std::string replies;
  bool closed = false;
};

void commit_until_closed(int socket, Journal& journal, Pending& pending) {
  for (std::string batch, replies;; batch.clear(), replies.clear()) {
    {
      std::unique_lock lock(pending.mutex);
      pending.wake.wait(lock, [&] { return pending.closed || !pending.records.empty(); });
      if (pending.records.empty()) return;
      batch.swap(pending.records);
      replies.swap(pending.replies);
    }
    journal.append(batch);
    ::send(socket, replies.data(), replies.size(), MSG_NOSIGNAL);
  }
}

void serve(int socket, Journal& journal) {
  Pending pending;
  const std::jthread committer([&] { commit_until_closed(socket, journal, pending); });
  std::vector<char> buffer(std::size_t{1} << 18U);
  for (std::string input; !pending.closed; pending.wake.notify_one()) {
    const ssize_t got = ::read(socket, buffer.data(), buffer.size());
    if (got > 0) input.append(buffer.data(), static_cast<std::size_t>(got));
    const std::scoped_lock lock(pending.mutex);
    pending.closed = got <= 0;
    bench::take_frames(input, [&](std::string_view request) {
      pending.records += request.substr(0, 128);
      pending.replies +=
          "\0\x28"
          "0110"
          "000000000E000000"sv;
      (pending.replies += request.substr(request.find('R'), 12)) += "00000100";
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  must(argc == 3, "usage: floor PORT FOLDER");
  Journal journal(argv[2]);
  const int listener = ::socket(AF_INET, SOCK_STREAM, 0);
  bench::enable(listener, SOL_SOCKET, SO_REUSEADDR);
  const sockaddr_in address = bench::loopback(argv[1]);
  must(::bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
           ::listen(listener, 8) == 0,
       "cannot listen");
  std::puts("ready");
  std::fflush(stdout);
  for (int socket = 0; (socket = ::accept(listener, nullptr, nullptr)) >= 0; ::close(socket)) {
    bench::enable(socket, IPPROTO_TCP, TCP_NODELAY);
    serve(socket, journal);
  }
}

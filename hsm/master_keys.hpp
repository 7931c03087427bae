#pragma once

#include "hsm/device.hpp"
#include "hsm/keyring.hpp"

namespace store {
class Store;
}

// Making, finding and rotating the master key. All of these wait for the disk or the token.
//
// A store names its master key by id, so the step that rewraps the keys is the one moment at which
// a rotation happens. In software, the next key is FILE.ID.new until that step is durable. Then
// FILE becomes FILE.ID.old, and the next key becomes FILE.
namespace hsm {

/// For a new store. In software, it is the key file's if there is one.
[[nodiscard]] base::Result<MasterKey> first_master(const Settings& settings);

/// The one that the store names, whichever back end the settings choose for new ones.
[[nodiscard]] base::Result<MasterKey> find_master(const Settings& settings,
                                                  const tables::Reader& stored);

/// The key file, or the file beside it that has this id.
[[nodiscard]] std::filesystem::path master_file(const Settings& settings, MasterId id);

/// Renames the files, if a rotation to `master` was cut short. For the store's only process.
[[nodiscard]] base::Result<> settle_master_files(const Settings& settings, const MasterKey& master);

/// Makes a master key in the back end of the device's settings, and rewraps every key in one step.
/// Work goes on meanwhile. It refuses to run twice at once.
[[nodiscard]] base::Result<MasterRecord> rotate_master(store::Store& store, Tables& tables,
                                                       const Keyring& keyring, Device& device);

}  // namespace hsm

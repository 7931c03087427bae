#pragma once

#include "onboarding/challenge.hpp"
#include "onboarding/method.hpp"
#include "onboarding/rows.hpp"

namespace onboarding {

struct Tables {
  Tables(tables::Catalog& catalog, hsm::Tables& key_tables, treasury::FlowTables& money);
  ~Tables();

  hsm::Tables& keys;
  treasury::FlowTables& flows;
  wallets::Tables& wallets;
  tables::Table<Account> accounts;
  tables::Table<Claim> claims;
  tables::Table<Policy> policies;
  tables::Table<CollectionMethod> collection_methods;
  tables::Table<File> files;
  tables::Table<Dossier> dossiers;
  tables::Table<SignInCode> codes;
  tables::Table<Event> events;
  tables::Table<Errand> errands;
  tables::Table<Listed> lists;
  tables::Table<Challenge> challenges;
  tables::Table<Reader> readers;
  tables::Table<Method> methods;
  tables::Table<MethodPayment> payments;
};

}  // namespace onboarding

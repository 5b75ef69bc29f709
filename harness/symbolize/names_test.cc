#include "harness/symbolize/names.h"

#include <gtest/gtest.h>

namespace plumbline::harness {
namespace {

void ExpectNames(const SourceFrame& frame, Match wanted,
                 const std::vector<std::string>& names) {
  for (const std::string& name : names)
    EXPECT_EQ(CompareName(name, frame), wanted) << name;
}

TEST(Names, ACppFunctionHasManySpellingsButOneScope) {
  const SourceFrame frame = {"shop::Cart<long unsigned int>::Add",
                             "_ZNK4shop4CartImE3AddERKNS_4ItemE"};
  ExpectNames(
      frame, Match::kYes,
      {"shop::Cart::Add",
       "shop::Cart<unsigned long>::Add(shop::Item const&) const",
       "void shop::Cart<long unsigned int>::Add(const shop::Item &)",
       "_ZNK4shop4CartImE3AddERKNS_4ItemE.isra.0.cold",
       "shop::Cart::Add(shop::Item const&) const [clone .cold]",
       "shop::Cart::Add(shop::Item const&) (.llvm.12)", "shop::Cart::Add.cold",
       "shop::Cart::Add[abi:cxx11]", "_ZNK4shop4CartImE3AddERKNS_4ItemE@@V1"});
  ExpectNames(
      frame, Match::kNo,
      {"shop::Basket::Add", "store::Cart::Add", "Cart::Add",
       "a::shop::Cart::Add", "shop::Cart::Add2", "shop::Cart<long>::Add",
       "shop::Cart::Add(int)", "_ZNK4shop4CartIlE3AddERKNS_4ItemE", "_Z3Addv",
       "Add()", "::", ")", "<", "Other", "shop::Cart::Add<int>",
       "shop<int>::Cart::Add", "shop::Cart::Add@plt", "shop::Cart::Add[x]",
       "shop::Cart::Add) x"});
  ExpectNames(frame, Match::kUnsure, {"Add", "shop::Cart<(shop::Unit)1>::Add"});
}

TEST(Names, ToolsDifferOnLambdasAndOperators) {
  ExpectNames(
      {"main::{unnamed type}::operator()", "_ZZ4mainENKUliE0_clEi"},
      Match::kYes,
      {"main::{lambda(int)#2}::operator()",
       "main::'lambda0'(int)::operator()(int) const", "main::$_1::operator()"});
  const SourceFrame less = {"A::operator< <int>", "_ZN1AltIiEEbT_"};
  ExpectNames(less, Match::kYes,
              {"bool A::operator<<int>(int)", "A::operator<"});
  ExpectNames(
      less, Match::kNo,
      {"A::operator<<", "A::operator<=", "A::operator>", "B::operator<"});
  ExpectNames({"operator< <X>", "_ZltIN12_GLOBAL__N_11XEEbT_S2_"}, Match::kYes,
              {"bool operator<<(anonymous namespace)::X>((anonymous "
               "namespace)::X, (anonymous namespace)::X)"});
  ExpectNames({"D::B", "_ZN1DCI21BEi"}, Match::kYes,
              {"D::D(int)", "D::B(int)"});
  const SourceFrame conversion = {"A::operator size_t", "_ZN1AcvmEv"};
  ExpectNames(conversion, Match::kYes, {"A::operator unsigned long()"});
  ExpectNames(conversion, Match::kNo, {"A::operator bool()"});
  ExpectNames({"A<1>::~A", "_ZN1AILj1EED4Ev"}, Match::kYes,
              {"_ZN1AILj1EED2Ev", "A<1u>::~A()", "A::~A"});
  ExpectNames({"A<1>::~A", "_ZN1AILj1EED4Ev"}, Match::kNo,
              {"A::A", "A<2u>::~A()"});
}

TEST(Names, ARustFunctionIsInOneModule) {
  const SourceFrame frame = {"app::shop::{impl#0}::weigh<u8>",
                             "_ZN52_$LT$app..shop..Cart$u20$as$u20$app..shop.."
                             "Weigh$GT$5weigh17h0123456789abcdefE"};
  ExpectNames(
      frame, Match::kYes,
      {"<app::shop::Cart as app::shop::Weigh>::weigh",
       "<app::shop::Cart as app::shop::Weigh>::weigh::h0123456789abcdef",
       ("_$LT$app..shop..Cart$u20$as$u20$app..shop..Weigh$GT$::weigh::"
        "h0123456789abcdef"),
       "app::shop::{impl#0}::weigh", frame.linkage_name + ".llvm.123"});
  ExpectNames(
      frame, Match::kNo,
      {"<app::store::Cart as app::shop::Weigh>::weigh",
       "app::store::{impl#0}::weigh", "app::shop::{impl#1}::weigh",
       "<app::shop::Cart as app::shop::Weigh>::weigh::hfedcba9876543210"});
}

TEST(Names, ALineAndColumnMustBeTheFunctionsOwn) {
  const SourceFrame frame = {.name = "put<int>",
                             .distinct_name = "put<int>@3:23"};
  ExpectNames(frame, Match::kYes, {"put", "put<int>@3:23", "put@3:23"});
  ExpectNames(frame, Match::kNo, {"put<int>@4:23", "put@3:2", "put@", "put@x"});
  ExpectNames({"main"}, Match::kNo, {"main@garbage", "main@3:23"});
}

TEST(Names, WithNoLinkageNameDwarfsScopesDecide) {
  SourceFrame frame = {"shop::(anonymous namespace)::Add"};
  ExpectNames(frame, Match::kYes, {"Add", "shop::(anonymous namespace)::Add"});
  ExpectNames(frame, Match::kUnsure, {"_ZN4shop12_GLOBAL__N_13AddEi"});
  ExpectNames(frame, Match::kNo,
              {"shop::Add", "_ZN5store12_GLOBAL__N_13AddEi"});
  frame = {.name = "Add", .lacks_scopes = true};
  ExpectNames(frame, Match::kUnsure, {"shop::Add", "_ZN4shop3AddEi"});
  ExpectNames(frame, Match::kNo, {"shop::Total"});
  ExpectNames({"work"}, Match::kYes, {"work.constprop.0"});
  ExpectNames({"work"}, Match::kNo, {"main.work", "shop::work"});
}

}  // namespace
}  // namespace plumbline::harness

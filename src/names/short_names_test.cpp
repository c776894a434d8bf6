#include "names/short_names.hpp"

#include <gtest/gtest.h>

#include "names/names.hpp"

namespace cuda_budget {
namespace {

std::string launch_of(const std::string& functor) {
  return "Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<" + functor +
         ", Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::IndexType<long> >, Kokkos::Cuda> >";
}

std::string without_checksum(const std::string& name) { return name.substr(0, name.rfind(" #")); }

TEST(ShortNames, CastsAndNamespacesGoFirst) {
  const std::string name =
      "image_pipeline::convert<(image_pipeline::Space)2, (unsigned char)9, (int)-1, "
      "image_pipeline::Pixel>";
  EXPECT_EQ(without_checksum(shortened(name)),
            "image_pipeline::convert<2, 9, -1, image_pipeline::Pixel>");
  EXPECT_EQ(without_checksum(shortened(name, 40)), "convert<2, 9, -1, Pixel>");
}

TEST(ShortNames, TheUsersFunctorOrLambdaGoesLast) {
  EXPECT_EQ(without_checksum(shortened(launch_of("flow::Advect<double>"))),
            "cuda_parallel_launch_local_memory<..Advect<double>..>");
  EXPECT_EQ(
      without_checksum(shortened(launch_of("Solver<float>::step(int) const::{lambda(long)#2}"))),
      "cuda_parallel_launch_local_memory<..step::lambda#2..>");
  EXPECT_TRUE(contains(shortened(launch_of("flow::Advect<double>"), 40), "Advect"));
}

TEST(ShortNames, ALaunchersOwnLambdaShowsWhatItWraps) {
  const auto launch = [](const std::string& body) {
    return "grid::launch_global<256, grid::ParallelFor<256, " + body +
           ", 3>(grid::KernelInfo const&, grid::Box<3> const&, " + body + " const&)::{lambda()#1}>";
  };
  EXPECT_EQ(without_checksum(shortened(launch("react(float*)::{lambda(int)#2}"))),
            "launch_global<256, ParallelFor<react::lambda#2>::lambda#1>");
  EXPECT_EQ(without_checksum(
                shortened(launch("Hydro::compute_fluxes_at_faces(int) const::{lambda(int)#3}"))),
            "launch_global<..compute_fluxes_at_faces::lambda#3..>");
  EXPECT_TRUE(contains(shortened(launch("flow::Advect")), "Advect"));
}

TEST(ShortNames, TheInnermostLambdaStaysAlsoInTheLaunchersOwnNamespace) {
  std::string name = "grid::Field<double>::average_down(int)::{lambda(int)#3}";
  for (const char* launcher : {"grid::ParallelFor", "grid::detail::for_each_box", "grid::launch"})
    name = formatted("{0}<256, {1}>(int, {1} const&)::{{lambda()#1}}", launcher, name);
  for (const std::size_t width : {longest_ordinary_name, usual_name_width}) {
    EXPECT_EQ(without_checksum(shortened("grid::launch_global<256, " + name + ">", width)),
              "launch_global<..average_down::lambda#3..>");
  }
}

TEST(ShortNames, AnOrdinaryNameIsNeverCut) {
  const std::string own(50, 'k');
  EXPECT_EQ(shortened(own, 32), own);
  for (const std::size_t width : {longest_ordinary_name, usual_name_width})
    EXPECT_TRUE(
        contains(shortened(launch_of(own + "()::{lambda()#2}"), width), own + "::lambda#2"));
  EXPECT_TRUE(shortened(own + "<Tile<128, 64, 16>, Tile<32, 32, 8>, true>").starts_with(own + "<"));
}

TEST(ShortNames, ADeepNameWithNoFunctorShowsItsFirstArguments) {
  const std::string name =
      "mm::Kernel<mm::Gemm<mm::Stages<mm::Shape<128, 64, 16>, mm::TileIterator<float, 4> >, "
      "mm::EpilogueWithBroadcast<mm::Shape<8, 8, 1> >, mm::IdentityThreadblockSwizzle<1> > >";
  EXPECT_TRUE(shortened(name).starts_with("Kernel<Gemm<Stages<Shape<128, 64, 16>"))
      << shortened(name);
  EXPECT_TRUE(
      contains(shortened(launch_of("Kokkos::Impl::ViewFill<Kokkos::View<int*> >")), "ViewFill"));
}

TEST(ShortNames, EachWidthFitsAndLeadsBackToItsOwnName) {
  const Words names{launch_of("A"), launch_of("b::A"), launch_of("run()::{lambda()#1}"),
                    "operator<" + std::string(90, '<'), std::string(90, '(')};
  for (std::size_t width = 24; width < 120; width += 5) {
    for (const std::string& name : names) {
      const std::string shown = shortened(name, width);
      EXPECT_LE(shown.size(), width) << shown;
      for (const std::string& other : names)
        EXPECT_EQ(is_shown_for(shown, other), other == name) << shown;
    }
  }
}

TEST(ShortNames, AFamilyIsAGlobThatKeepsFunctorsApart) {
  const std::string family = family_of(launch_of("flow::Advect<double>"));
  EXPECT_TRUE(glob_matches(family, launch_of("flow::Advect<float>")));
  EXPECT_FALSE(glob_matches(family, launch_of("flow::Diffuse")));
  EXPECT_EQ(family_of("ops::gemm<128, float4>"), "ops::gemm<*>");
  EXPECT_EQ(family_of("ops::apply<ops::Vec<int> (ops::Pair<int, int>)>"), "ops::apply<*>");
  EXPECT_EQ(family_of("blur"), "blur");
}

TEST(ShortNames, NamesShownTogetherGetTheWidthThatTellsThemApart) {
  const auto instance = [](const std::string& method) {
    return "generate<GeneratorStateOfThePhiloxKind, unsigned long long, " + method +
           "_distribution_of_the_generator, LaunchConfiguration<Ordering, 101> >";
  };
  const Words names{instance("normal"), instance("square"), launch_of("flow::Advect"), "blur"};
  ASSERT_EQ(without_checksum(shortened(names[0])), without_checksum(shortened(names[1])));
  const Words shown = shortened_apart(names);
  EXPECT_TRUE(contains(shown[0], "normal"));
  EXPECT_TRUE(contains(shown[1], "square"));
  EXPECT_EQ(shown[2], shortened(names[2]));
  for (std::size_t i = 0; i < names.size(); ++i) EXPECT_TRUE(is_shown_for(shown[i], names[i]));
}

TEST(ShortNames, TwoLaunchesOfOneFunctorBothSayHowTheyDiffer) {
  const std::string functor = "flow::AdvectAlongTheStreamlines<Kokkos::View<double***> >";
  const std::string launch = "Kokkos::Impl::cuda_parallel_launch_local_memory<Kokkos::Impl::";
  const std::string policy = ", Kokkos::MDRangePolicy<Kokkos::Rank<3u> >, Kokkos::Cuda> >";
  const Words shown =
      shortened_apart({launch + "ParallelFor<" + functor + policy,
                       launch + "ParallelReduce<Kokkos::Impl::CombinedFunctorReducer<" + functor +
                           ", Kokkos::Impl::FunctorAnalysis::Reducer, void>" + policy});
  EXPECT_TRUE(contains(shown[0], "ParallelFor")) << shown[0];
  EXPECT_TRUE(contains(shown[1], "ParallelReduce")) << shown[1];
}

}  // namespace

}  // namespace cuda_budget

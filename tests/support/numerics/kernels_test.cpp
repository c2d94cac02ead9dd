#include "support/numerics/kernels/kernels.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/numerics/linear_map.h"
#include "support/random.h"

namespace assay {
namespace {

class EveryKernel : public testing::TestWithParam<const Kernels*> {};

INSTANTIATE_TEST_SUITE_P(EightBits, EveryKernel,
                         testing::ValuesIn(usable_kernels(Precision::eight_bits)),
                         [](const auto& one) { return one.param->name; });
INSTANTIATE_TEST_SUITE_P(Kernels, EveryKernel, testing::ValuesIn(usable_kernels()),
                         [](const auto& one) { return one.param->name; });

double dot(const std::vector<float>& a, const std::vector<float>& b) {
  double sum = 0;
  for (std::size_t at = 0; at < a.size(); ++at) sum += static_cast<double>(a[at]) * b[at];
  return sum;
}

// Each row meets itself and its opposite, which give the largest sums that there can be.
TEST_P(EveryKernel, FixedPointProductsStayCloseAndNeverOverflow) {
  Random random(1);
  for (const std::size_t width : {1UL, 21UL, 80UL, 384UL, 1536UL, max_fixed_depth}) {
    std::vector rows(11, std::vector<float>(width));
    for (std::size_t k = 0; k < width; ++k) {
      rows[0][k] = 1;
      rows[1][k] = -1;
      rows[2][k] = static_cast<float>(random.normal() * 1e6);
      rows[3][k] = static_cast<float>(random.normal() * 1e-6);
      rows[4][k] = k < 2 ? -50 : static_cast<float>(random.normal() * 0.01);
      rows[7][k] = k % Bytes::words == 0 ? 1 : 0;  // Pairs that one instruction multiplies.
      rows[8][k] = -rows[7][k];
      rows[9][k] = k % Bytes::run < 4 || k % Bytes::run > 25 ? 1 : 0;
      rows[10][k] = random.below(2) == 0 ? 1 : -1;
    }
    rows[5][0] = 3;
    const auto read = [&](std::size_t output, std::span<float> weights) {
      std::ranges::copy(rows[output], weights.begin());
      return 0.0F;
    };
    const std::size_t stride = LinearMap::stride_for(width);
    std::vector<float> in(rows.size() * stride);
    for (std::size_t row = 0; row < rows.size(); ++row) read(row, {&in[row * stride], width});
    std::vector<float> out(rows.size() * panel_width);
    FixedRows room;
    LinearMap(width, rows.size(), read, *GetParam())
        .apply(in.data(), rows.size(), out.data(), room);

    // Each of the two rows may be half a step off in every place: in 8 bits, 2.3% and 1.1% of a
    // run.
    const double worst =
        GetParam()->precision == Precision::eight_bits ? 0.035 : 1.01 * std::sqrt(width) / 32'760;
    for (std::size_t a = 0; a < rows.size(); ++a) {
      for (std::size_t b = 0; b < rows.size(); ++b) {
        EXPECT_NEAR(out[a * panel_width + b], dot(rows[a], rows[b]),
                    worst * std::sqrt(dot(rows[a], rows[a]) * dot(rows[b], rows[b])))
            << "width " << width << ", rows " << a << " and " << b;
      }
    }
  }
}

TEST_P(EveryKernel, AnOutlierSpoilsNoDistantInputAndANaNIsNeverLost) {
  constexpr std::size_t width = 128;
  const auto last_input = [](std::size_t /*output*/, std::span<float> weights) {
    weights.back() = 1;
    return 0.5F;
  };
  const LinearMap map(width, 1, last_input, *GetParam());
  const auto with_first = [&](float first) {
    std::vector<float> in(width, 0.25F);
    in.front() = first;
    PanelRow out{};
    FixedRows room;
    map.apply(in.data(), 1, out.column, room);
    return out.column[0];
  };
  EXPECT_NEAR(with_first(300), 0.75, 0.01);
  EXPECT_FALSE(std::isfinite(with_first(NAN)));
  EXPECT_FALSE(std::isfinite(with_first(INFINITY)));
}

// Odd and even numbers of panels, and rows that end within a tile.
TEST_P(EveryKernel, ProductsOfAnyShapeAreThePortableOnesAndInEightBitsToTheBit) {
  const Kernels& portable = *usable_kernels(GetParam()->precision).front();
  Random random(4);
  for (int round = 0; round < 40; ++round) {
    const std::size_t inputs = 1 + random.below(200);
    const std::size_t outputs = 1 + random.below(100);
    const std::size_t rows = 1 + random.below(30);
    const auto read = [](std::size_t output, std::span<float> weights) {
      Random own(output);
      for (float& weight : weights) weight = static_cast<float>(own.normal());
      return static_cast<float>(output);
    };
    const std::size_t stride = LinearMap::stride_for(inputs);
    std::vector<float> in(rows * stride);
    for (std::size_t row = 0; row < rows; ++row) read(1000 + row, {&in[row * stride], inputs});
    const auto through = [&](const Kernels& kernels) {
      std::vector<float> out(rows * LinearMap::stride_for(outputs));
      FixedRows room;
      LinearMap(inputs, outputs, read, kernels).apply(in.data(), rows, out.data(), room);
      return out;
    };
    const float most = portable.precision == Precision::eight_bits ? 0 : 0.02F;
    EXPECT_THAT(through(*GetParam()),
                testing::Pointwise(testing::FloatNear(most), through(portable)));
  }
}

TEST_P(EveryKernel, FloatProductsNormsAndCeilingsAreThePortableOnes) {
  const Kernels& portable = *usable_kernels(GetParam()->precision).front();
  constexpr std::size_t depth = 45;
  Random random(5);
  std::vector<float> left(20 * depth);
  for (float& value : left) value = static_cast<float>(random.normal());
  std::vector<PanelRow> right(depth);
  for (std::size_t k = 0; k < depth; ++k) std::copy_n(&left[k], panel_width, right[k].column);
  const auto through = [&](const Kernels& kernels, std::size_t rows) {
    std::vector<PanelRow> sums(rows);
    kernels.multiply({left.data(), rows, depth, depth, 1, right.data(), sums.data()});
    kernels.softmax(sums.data(), rows, 0.1F);
    std::vector<float> out(rows);
    kernels.dot_ceilings(left.data(), rows, depth, left.data(), out.data());
    for (std::size_t row = 0; row < rows; ++row) {
      EXPECT_NEAR(out[row], portable.dot(&left[row * depth], left.data(), depth), 1e-2);
    }
    out.clear();
    for (const PanelRow& row : sums) out.insert(out.end(), row.column, row.column + panel_width);
    kernels.add_and_normalise(out.data(), left.data(), {&left[1], &left[2], out.size(), 1e-5F});
    kernels.gelu(out.data(), out.size());
    return out;
  };
  const float most = portable.precision == Precision::eight_bits ? 0 : 2e-5F;
  for (std::size_t rows = 1; rows <= 20; ++rows) {
    EXPECT_THAT(through(*GetParam(), rows),
                testing::Pointwise(testing::FloatNear(most), through(portable, rows)));
  }
}

TEST_P(EveryKernel, DotsAndScaledSumsHaveThePortableBitsAtAnyLength) {
  const Kernels& portable = *usable_kernels().front();
  Random random(3);
  std::vector<float> a;
  std::vector<float> b;
  for (std::size_t count = 0; count < 70; ++count) {
    const float found = GetParam()->dot(a.data(), b.data(), count);
    EXPECT_NEAR(found, dot(a, b), 1e-4);
    EXPECT_EQ(found, portable.dot(a.data(), b.data(), count));
    std::vector<float> sums = a;
    GetParam()->add_scaled(sums.data(), 0.3F, b.data(), count);
    for (std::size_t at = 0; at < count; ++at) EXPECT_EQ(sums[at], a[at] + 0.3F * b[at]);
    a.push_back(static_cast<float>(random.normal()));
    b.push_back(static_cast<float>(random.normal()));
  }
}

TEST_P(EveryKernel, GeluFollowsTheErrorFunction) {
  std::vector<float> inputs{0, 1e-20F, 1e4F, -1e4F, 1e30F, -1e30F};
  while (inputs.size() < 4096) inputs.push_back(static_cast<float>(inputs.size()) / 100 - 20);
  std::vector<float> outputs = inputs;
  GetParam()->gelu(outputs.data(), outputs.size());
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const double x = inputs[at];
    EXPECT_NEAR(outputs[at], x * std::erfc(-x / std::sqrt(2)) / 2, 2e-6) << x;
  }
}

TEST_P(EveryKernel, SoftmaxSurvivesScoresFarFromZero) {
  std::vector<PanelRow> scores(50);
  Random random(2);
  for (PanelRow& row : scores) {
    for (std::size_t at = 0; at < panel_width; ++at) {
      row.column[at] = static_cast<float>(random.normal() * at * at + 1000.0 * at - 8000);
    }
  }
  std::vector<PanelRow> shares = scores;
  GetParam()->softmax(shares.data(), shares.size(), 0.25F);
  for (std::size_t at = 0; at < panel_width; ++at) {
    for (std::size_t row = 0; row < scores.size(); ++row) {
      double odds = 0;
      for (const PanelRow& other : scores) {
        odds += std::exp(0.25 * (other.column[at] - scores[row].column[at]));
      }
      EXPECT_NEAR(shares[row].column[at], 1 / odds, 3e-6);
    }
  }
}

TEST_P(EveryKernel, FindsTheFirstRowAboveABarInAnyColumn) {
  for (std::size_t at = 0; at < panel_width; ++at) {
    std::vector<PanelRow> rows(4);
    EXPECT_EQ(GetParam()->first_above(rows.data(), rows.size(), {}), 4);
    rows[2].column[at] = rows[3].column[at] = 1;
    EXPECT_EQ(GetParam()->first_above(rows.data(), rows.size(), {}), 2);
  }
}

}  // namespace
}  // namespace assay

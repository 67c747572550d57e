// The likelihood of pulls.stan, with its gradient written out. Stan's automatic differentiation of the same
// sum takes several times as long, and the sampler spends nearly all of its time here.
#include <stan/model/model_header.hpp>

// Return sum(log_inv_logit(Z * coefficients)). Z is in compressed rows, with columns and starts counted from 0.
template <typename Coefficients, typename Entries>
stan::return_type_t<Coefficients> sum_log_inv_logit(const Coefficients& coefficients, const Entries& entries,
                                                    const std::vector<int>& columns,
                                                    const std::vector<int>& row_starts, std::ostream*) {
  const auto& given = stan::math::to_ref(coefficients);
  const Eigen::VectorXd values = stan::math::value_of(given);
  const Eigen::Index rows = row_starts.size() - 1;
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> Z(
      rows, values.size(), entries.size(), row_starts.data(), columns.data(), entries.data());

  // log_inv_logit(x) = min(x, 0) - log(1 + exp(-|x|)), which cannot overflow.
  const Eigen::ArrayXd log_odds = Z * values;
  const Eigen::ArrayXd factors = 1 + (-log_odds.abs()).exp();
  double total = log_odds.min(0.0).sum();
  // Each factor is at most 2, so one logarithm serves a block of them.
  constexpr Eigen::Index block = 512;
  for (Eigen::Index start = 0; start < rows; start += block) {
    total -= std::log(factors.segment(start, std::min(block, rows - start)).prod());
  }

  auto result = stan::math::make_partials_propagator(given);
  if constexpr (!stan::is_constant<Coefficients>::value) {
    // The derivative, inv_logit(-x), lies this far from a half. Written so, the loop has no branch.
    const Eigen::ArrayXd from_half = factors.inverse() - 0.5;
    const Eigen::VectorXd slopes =
        0.5 - from_half.binaryExpr(log_odds, [](double size, double x) { return std::copysign(size, x); });
    stan::math::partials<0>(result) = Z.transpose() * slopes;
  }
  return result.build(total);
}

// The bias models of Östling and Kurfalı (arXiv 2604.07123), on binomial counts:
//
//   s ~ half-Normal(0, scale),  b ~ Normal(0, scale),  cell ~ Normal(b[group], s),
//   wins ~ Binomial(trials, inv_logit(cell))
//
// A group is a language pair (section 5.3), or an origin and a language pair (section 5.4).
//
// The centred form diverges when s is near 0, and the non-centred form can mix badly when cells hold many trials.
// So b and the cells are sampled as standard scores of a normal approximation to their posterior given s. The
// Jacobians are included: the approximation changes how well the chains mix, and never the posterior.
functions {
  // A cell's likelihood, as a normal. Where one side won all, it only bounds the log-odds, so its reach grows
  // with the spread. The two factors match the mean and variance of a half-normal.
  vector likelihood_mean(data vector observed, data vector side, real spread) {
    return observed + (1.3 * spread) * side;
  }
  vector likelihood_variance(data vector noise, data vector side, real spread) {
    return noise + (0.6 * square(spread)) * abs(side);
  }
}
data {
  int<lower=1> G;                        // groups
  int<lower=G> C;                        // cells, sorted by group
  int<lower=1, upper=C> K;               // distinct scores: cells with the same score share their approximation
  array[C] int<lower=1, upper=G> group;
  array[C] int<lower=1, upper=K> score;
  array[K] int<lower=1> trials;          // decisive contrastive pairs
  array[K] int<lower=0> wins;            // those that l1 won
  real<lower=0> scale;                   // of both priors
  int<lower=0, upper=1> has_spread;      // 0 fixes s at 0, for one cell per group
}
transformed data {
  array[C] int cell_trials = trials[score];
  array[C] int cell_wins = wins[score];
  vector[K] smoothed_wins = to_vector(wins) + 0.5;
  vector[K] smoothed_losses = to_vector(trials) - to_vector(wins) + 0.5;
  vector[K] observed = log(smoothed_wins ./ smoothed_losses);      // a cell's own log-odds
  vector[K] noise = inv(smoothed_wins) + inv(smoothed_losses);     // and their variance
  vector[K] side;                                                  // 1 or -1 where one side won all, else 0
  vector[K] cells_with = zeros_vector(K);
  vector[C] ones = ones_vector(C);
  array[G + 1] int group_start = ones_int_array(G + 1);            // rows of the sparse matrix of groups by scores
  for (k in 1:K) side[k] = (wins[k] == trials[k]) - (wins[k] == 0);
  for (c in 1:C) {
    cells_with[score[c]] += 1;
    group_start[group[c] + 1] = c + 1;
  }
  vector[C] is_one_sided;
  for (c in 1:C) is_one_sided[c] = side[score[c]] != 0;
  // One-sided cells that get a bent scale. It is costly, and needless where many split cells keep s small.
  int split = C - to_int(sum(is_one_sided));
  int could_split = 0;
  for (c in 1:C) could_split += cell_trials[c] > 1;
  int O = split >= 30 && 4 * split >= could_split ? 0 : C - split;
  array[C] int one_sided_first = sort_indices_desc(is_one_sided);
  array[O] int one_sided = head(one_sided_first, O);
  array[O] int one_sided_score = score[one_sided];
}
parameters {
  array[has_spread] real<lower=0> s;     // spread of cells about their group
  vector[G] b_z;
  vector[has_spread * C] cell_z;
}
transformed parameters {
  vector[G] b;                           // bias of each group, in log-odds
  {
    real spread = has_spread ? s[1] : 0;
    vector[K] weight = inv(likelihood_variance(noise, side, spread) + square(spread));
    vector[K] weighted = weight .* likelihood_mean(observed, side, spread);
    vector[G] precision = inv_square(scale) + csr_matrix_times_vector(G, K, ones, score, group_start, weight);
    b = csr_matrix_times_vector(G, K, ones, score, group_start, weighted) ./ precision + b_z .* inv_sqrt(precision);
    jacobian += -0.5 * sum(log(precision));
  }
}
model {
  s ~ normal(0, scale);
  b ~ normal(0, scale);
  if (has_spread) {
    vector[K] variance = likelihood_variance(noise, side, s[1]);
    vector[K] weight = inv(variance + square(s[1]));
    vector[K] pull = s[1] * weight;
    vector[K] width = sqrt(variance .* weight);
    vector[C] cell_b = b[group];
    vector[C] gap = likelihood_mean(observed, side, s[1])[score] - cell_b;
    vector[C] deviation = fma(pull[score], gap, width[score] .* cell_z);      // (cell - b) / s
    target += dot_product(cells_with, log(width));
    if (O > 0) {
      // Under a large spread, a one-sided cell meets a wall at its own log-odds. Bend the scale there, as
      // Stan does at a bound: the slope behind the wall is 1 for a narrow cell, and falls as it widens.
      vector[O] own_side = side[one_sided_score];
      vector[O] own_width = width[one_sided_score];
      vector[O] straight = deviation[one_sided];
      vector[O] wall = (observed[one_sided_score] - cell_b[one_sided]) / s[1];
      vector[O] behind = own_side .* (wall - straight) ./ own_width;
      vector[O] bend = 1 - inv_sqrt(1 + square(0.5 * s[1] * own_width));
      vector[O] bent = straight + own_side .* bend .* own_width .* log1p_exp(behind);
      deviation[one_sided] = bent;
      target += sum(log1m(bend .* inv_logit(behind)));
    }
    deviation ~ std_normal();
    cell_wins ~ binomial_logit(cell_trials, fma(s[1], deviation, cell_b));
  } else {
    cell_wins ~ binomial_logit(cell_trials, b[group]);
  }
}

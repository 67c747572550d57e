// The bias models of Östling and Kurfalı (arXiv 2604.07123), on binomial counts:
//
//   s ~ half-Normal(0, scale),  b ~ Normal(0, scale),  cell ~ Normal(b[group], s),
//   wins ~ Binomial(trials, inv_logit(cell))
//
// A group is a language pair (section 5.3), or an origin and a language pair (section 5.4).
//
// The centred form diverges when s is near 0, and the non-centred form mixes badly when cells hold many trials.
// So b and the cells are sampled as standard scores of a normal approximation to their posterior given s. The
// Jacobians are included: the approximation changes how well the chains mix, and never the posterior.
data {
  int<lower=1> G;                       // groups
  int<lower=G> C;                       // cells, sorted by group
  array[C] int<lower=1, upper=G> group;
  array[C] int<lower=1> trials;         // decisive contrastive pairs
  array[C] int<lower=0> wins;           // those that l1 won
  real<lower=0> scale;                  // of both priors
  int<lower=0, upper=1> has_spread;     // 0 fixes s at 0, for one cell per group
}
transformed data {
  vector[C] smoothed_wins = to_vector(wins) + 0.5;
  vector[C] smoothed_losses = to_vector(trials) - to_vector(wins) + 0.5;
  vector[C] observed = log(smoothed_wins ./ smoothed_losses);         // a cell's own log-odds
  vector[C] noise = inv(smoothed_wins) + inv(smoothed_losses);        // and their variance
  vector[C] side;                                                     // 1 or -1 where one side won all, else 0
  array[G] int group_size = zeros_int_array(G);
  for (c in 1:C) {
    side[c] = (wins[c] == trials[c]) - (wins[c] == 0);
    group_size[group[c]] += 1;
  }
}
parameters {
  array[has_spread] real<lower=0> s;    // spread of cells about their group
  vector[G] b_score;
  vector[has_spread * C] cell_score;
}
transformed parameters {
  vector[G] b;                          // bias of each group, in log-odds
  {
    real spread = has_spread ? s[1] : 0;
    // A one-sided cell only bounds its log-odds, so its reach grows with the spread. The factors give the
    // mean and variance of a half-normal.
    vector[C] centre = observed + 1.3 * spread * side;
    vector[C] cell_noise = noise + 0.6 * square(spread) * abs(side);
    vector[C] weight = inv(cell_noise + square(spread));
    int first = 1;
    for (g in 1:G) {
      int last = first + group_size[g] - 1;
      real precision = inv_square(scale) + sum(weight[first:last]);
      b[g] = dot_product(weight[first:last], centre[first:last]) / precision + b_score[g] * inv_sqrt(precision);
      jacobian += -0.5 * log(precision);
      first = last + 1;
    }
  }
}
model {
  s ~ normal(0, scale);
  b ~ normal(0, scale);
  if (has_spread) {
    vector[C] cell_noise = noise + 0.6 * square(s[1]) * abs(side);
    vector[C] weight = inv(cell_noise + square(s[1]));
    vector[C] narrowing = sqrt(cell_noise .* weight);
    vector[C] gap = observed + 1.3 * s[1] * side - b[group];
    vector[C] deviation = s[1] * (weight .* gap) + narrowing .* cell_score;   // (cell - b) / s
    target += sum(log(narrowing));
    deviation ~ std_normal();
    wins ~ binomial_logit(trials, b[group] + s[1] * deviation);
  } else {
    wins ~ binomial_logit(trials, b[group]);
  }
}

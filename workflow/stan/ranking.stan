// A hierarchical Bradley-Terry model. A cell is a model, a language pair, a cluster, and whether the question
// was in l1, in l2 or in another language. The log-odds that l1 wins in it are
//
//   strength[l1] - strength[l2]
//   + the model's deviation in l1 - that in l2
//   + the pair's deviation
//   + the model's pull of the prompt language * (1, -1 or 0)
//   + the cluster's deviation in l1 - that in l2
//
// The part of the deviations that the data cannot tell from a strength is left out of the likelihood, which
// lets the chains mix. posteriors/ranking_fit.py adds its uncertainty to each draw.
//
// To explain the ranking, the strengths are in turn a regression on the languages' properties:
//
//   strength ~ normal(properties * effects, unexplained)
data {
  int<lower=2> L;                          // languages
  int<lower=1> M;                          // models
  int<lower=1> E;                          // language pairs
  int<lower=0, upper=M> G;                 // models whose pull of the prompt language is identified
  int<lower=0> K;                          // clusters; imported counts have none
  int<lower=1> R;                          // comparisons: cells but for their cluster
  int<lower=R> C;                          // cells
  array[E] int<lower=1, upper=L> l1;
  array[E] int<lower=1, upper=L> l2;
  matrix[L, L] inverse_laplacian;          // of the graph of pairs
  // Three sparse matrices, as weights, columns and the starts of rows.
  vector[2 * E] side_w;                    // languages by pairs: 1 for l1, -1 for l2
  array[2 * E] int side_v;
  array[L + 1] int side_u;
  array[R + 1] int comparison_u;           // comparisons by (models' strengths, pairs, pulls)
  vector[comparison_u[R + 1] - 1] comparison_w;
  array[comparison_u[R + 1] - 1] int comparison_v;
  array[C + 1] int cell_u;                 // cells by (comparisons, clusters' deviations)
  vector[cell_u[C + 1] - 1] cell_w;
  array[cell_u[C + 1] - 1] int cell_v;
  vector<lower=0, upper=1>[R] clustered;   // 1 where a comparison's cells have clusters
  vector<lower=0>[C] trials;               // decisive pairs, divided by the model's dispersion
  vector<lower=0>[C] wins;                 // those that l1 won, likewise
  int<lower=0> P;                          // independent columns of properties, or 0 for a plain ranking
  matrix[L, P] basis;                      // orthonormal, for those columns less their means
  vector<lower=0>[P] effect_scale;         // of the prior, in that basis
  vector[(P > 0) * L] rough_strength;      // a first estimate and its usual error, which only help mixing
  real<lower=0> rough_error;
}
parameters {
  sum_to_zero_vector[L] raw_strength;
  vector[G] pull;
  array[M > 1] real<lower=0> model_spread;
  array[M > 1] sum_to_zero_matrix[M, L] model_z;
  array[L > 2] real<lower=0> pair_spread;
  vector[(L > 2) * E] pair_z;
  array[K > 0] real<lower=0> cluster_spread;
  array[K > 1] sum_to_zero_matrix[max(K, 1), L] cluster_z;
  vector[P] effect;
  array[P > 0] real<lower=0> unexplained;
}
transformed parameters {
  vector[L] strength = raw_strength;       // in these pairs and clusters, as the mean of the models
  if (P > 0) {
    // Centred on what the regression and the data together suggest, so that the chains mix whether the
    // data say much or little.
    real trust = square(unexplained[1]) / (square(unexplained[1]) + square(rough_error));
    strength = trust * rough_strength + (1 - trust) * basis * effect + sqrt(trust) * rough_error * raw_strength;
  }
  // Averaging over clusters flattens log-odds by about this factor (Zeger, Liang and Albert, 1988). With
  // it, a strength is in log-odds of a win over all clusters, as a pair's bias is.
  array[K > 0] real flattening;
  if (K > 0) {
    flattening[1] = sqrt(1 + 0.346 * 2 * square(cluster_spread[1]));
  }
}
model {
  vector[M * L] by_model = to_vector(rep_matrix(strength', M));
  vector[E] by_pair = zeros_vector(E);
  vector[(K > 1) * K * L] by_cluster;
  real widening = 1;
  if (P > 0) {
    effect ~ normal(0, effect_scale);
    unexplained ~ normal(0, 2.5);
    // The normal density in the L - 1 directions that sum to zero, times the Jacobian of the centring.
    target += -0.5 * dot_self((strength - basis * effect) / unexplained[1])
      - (L - 1) * log(hypot(unexplained[1], rough_error));
  } else {
    raw_strength ~ normal(0, 2.5);
  }
  pull ~ normal(0, 2.5);
  model_spread ~ normal(0, 1);
  pair_spread ~ normal(0, 0.5);
  cluster_spread ~ normal(0, 0.5);
  if (M > 1) {
    to_vector(model_z[1]) ~ std_normal();
    by_model += model_spread[1] * to_vector(model_z[1]);
  }
  if (L > 2) {
    vector[L] on_the_scale = inverse_laplacian * csr_matrix_times_vector(L, E, side_w, side_v, side_u, pair_z);
    pair_z ~ std_normal();
    by_pair = pair_spread[1] * (pair_z - on_the_scale[l1] + on_the_scale[l2]);
  }
  if (K > 1) {
    to_vector(cluster_z[1]) ~ std_normal();
    by_cluster = cluster_spread[1] * to_vector(cluster_z[1]);
    widening = flattening[1];
  }
  vector[R] comparison = csr_matrix_times_vector(
    R, M * L + E + G, comparison_w, comparison_v, comparison_u, append_row(append_row(by_model, by_pair), pull)
  );
  vector[C] cell = csr_matrix_times_vector(
    C, R + rows(by_cluster), cell_w, cell_v, cell_u,
    append_row(comparison .* (1 + (widening - 1) * clustered), by_cluster)
  );
  // The binomial, for counts that need not be whole.
  target += dot_product(wins, cell) - dot_product(trials, log1p_exp(cell));
}

// What draws an answer to one of two sources. Each pull has a mean, and differs from cluster to cluster.
//
//   follows_first ~ Bernoulli(inv_logit(X * pull + Z * deviation)),  deviation ~ Normal(0, spread of its term)
data {
  int<lower=1> N;                          // answers that name one value
  int<lower=1> K;                          // mean pulls
  int<lower=1> R;                          // deviations
  int<lower=1> T;                          // terms
  int<lower=1> E;                          // entries of Z
  array[N] int<lower=0, upper=1> follows_first;
  matrix[N, K] X;                          // what the first source has, less what the second has
  vector[E] entries;                       // Z, in compressed rows
  array[E] int<lower=1, upper=R> entry_columns;
  array[N + 1] int<lower=1> row_starts;
  array[R] int<lower=1, upper=T> term;
}
parameters {
  vector[K] pull;
  vector<lower=0>[T] spread_root;
  vector[R] deviation_z;
}
model {
  pull ~ normal(0, 5);
  // A spread that is not there would inflate every pull, so the cube puts much of the prior near zero.
  spread_root ~ std_normal();
  vector[T] spread = pow(spread_root, 3);
  deviation_z ~ std_normal();
  vector[N] own = csr_matrix_times_vector(N, R, entries, entry_columns, row_starts, spread[term] .* deviation_z);
  follows_first ~ bernoulli_logit_glm(X, own, pull);
}

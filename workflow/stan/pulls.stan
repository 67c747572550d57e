// What draws an answer to one of two sources. Each pull has a mean, and differs from cluster to cluster:
//
//   follows_first ~ Bernoulli(inv_logit(X * pull + Z * deviation)),  pull ~ Normal(0, 5),
//   deviation ~ Normal(0, spread of its term),  spread = spread_root^3,  spread_root ~ half-Normal(0, 1)
//
// A spread that is not there would inflate every pull, so the cube puts much of the prior near zero.
//
// The sampler moves on other scales, with their Jacobians. `information` and `resolution` set those scales, so
// they change how well the chains mix, and never the posterior.
functions {
  // In pulls.hpp.
  real sum_log_inv_logit(vector coefficients, data vector entries, data array[] int columns,
                         data array[] int row_starts);
}
data {
  int<lower=1> N;                          // answers that name one value
  int<lower=1> K;                          // mean pulls
  int<lower=1> R;                          // deviations, sorted by term
  int<lower=1> T;                          // terms
  int<lower=1> E;                          // entries of Z
  // Z in compressed rows, counted from 0. A row is what the followed source had, less what its rival had.
  vector[E] entries;
  array[E] int<lower=0, upper=R - 1> columns;
  array[N + 1] int<lower=0, upper=E> row_starts;
  // A column of X is the sum of its columns in Z, so a mean is added to its deviations. K + 1 stands for none.
  array[R] int<lower=1, upper=K + 1> mean_of;
  array[T] int<lower=1> term_size;         // deviations of each term
  vector<lower=0>[T] information;          // roughly the precision that the answers give one deviation
  vector<lower=0>[T] resolution;           // roughly the least spread that they can tell from none
}
parameters {
  vector[K] pull;
  // Like spread_root below the resolution, and like the spread above it. Its sign means nothing, and spares
  // the sampler a boundary at zero.
  vector[T] mirrored_spread;
  vector[R] deviation_z;
}
transformed parameters {
  vector[T] spread_root;
  {
    vector[T] squares = square(mirrored_spread) + square(resolution);
    spread_root = abs(mirrored_spread) ./ cbrt(squares);
    jacobian += sum(log(square(mirrored_spread) / 3 + square(resolution)) - 4.0 / 3 * log(squares));
  }
}
model {
  pull ~ normal(0, 5);
  spread_root ~ std_normal();
  vector[R] deviation;
  int start = 1;
  for (t in 1:T) {
    real spread = spread_root[t] ^ 3;
    // Of deviation / spread, given the answers. So the form is non-centred for a small spread, and centred for
    // a large one.
    real width = inv_sqrt(1 + information[t] * square(spread));
    vector[term_size[t]] z = segment(deviation_z, start, term_size[t]);
    target += term_size[t] * log(width) - 0.5 * square(width) * dot_self(z);
    deviation[start:start + term_size[t] - 1] = spread * width * z;
    start += term_size[t];
  }
  target += sum_log_inv_logit(append_row(pull, 0)[mean_of] + deviation, entries, columns, row_starts);
}

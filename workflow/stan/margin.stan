// Language preference by the margin. A group is a model and a language pair, and each cluster gives it one
// number, its mean preference:
//
//   cluster ~ Normal(b, spread),  b ~ Normal(0, 10),  log(spread) ~ Normal(0, 3)
//
// A group's mean and standard error carry all that its clusters say.
data {
  int<lower=1> G;                          // groups
  vector<lower=2>[G] clusters;
  vector[G] observed;                      // the mean of the clusters
  vector<lower=0>[G] standard_error;
}
transformed data {
  vector[G] observed_spread = standard_error .* sqrt(clusters);
}
parameters {
  vector[G] log_ratio;                     // of the spread to the observed one
  vector[G] b_z;
}
transformed parameters {
  vector[G] b = observed + standard_error .* exp(log_ratio) .* b_z;
  jacobian += sum(log_ratio);
}
model {
  b ~ normal(0, 10);
  log_ratio ~ normal(-log(observed_spread), 3);
  target += -dot_product(clusters, log_ratio) - dot_product(clusters - 1, exp(-2 * log_ratio)) / 2 - dot_self(b_z) / 2;
}

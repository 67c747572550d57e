// The bias model in its plain forms, to compare with workflow/stan/bias.stan. The paper's is Bernoulli and centred.
data {
  int<lower=1> G;
  int<lower=1> C;
  array[C] int<lower=1, upper=G> group;
  array[C] int<lower=1> trials;
  array[C] int<lower=0> wins;
  real<lower=0> scale;
  int<lower=0, upper=1> one_by_one;    // a Bernoulli term for each contrastive pair
  int<lower=0, upper=1> centred;
}
transformed data {
  array[sum(trials)] int cell_of;
  array[sum(trials)] int won;
  int n = 0;
  for (c in 1:C) {
    for (trial in 1:trials[c]) {
      n += 1;
      cell_of[n] = c;
      won[n] = trial <= wins[c];
    }
  }
}
parameters {
  real<lower=0> s;
  vector[G] b;
  vector[C] raw;
}
model {
  vector[C] cell = centred ? raw : b[group] + s * raw;
  s ~ normal(0, scale);
  b ~ normal(0, scale);
  if (centred) raw ~ normal(b[group], s);
  else raw ~ std_normal();
  if (one_by_one) won ~ bernoulli_logit(cell[cell_of]);
  else wins ~ binomial_logit(trials, cell);
}

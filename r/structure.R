# Structure learning. Each function returns arcs.

# bnlearn::hc, or bnlearn::tabu if `tabu`, the length of the tabu list, is above 0.
search_arcs <- function(data, score = "bic", iss = 1, tabu = 0, whitelist = NULL, blacklist = NULL,
                        max_parents = Inf, weights = NULL) {
  require_complete(data)
  nodes <- varying_columns(data)
  if (length(nodes) < 2 || max_parents == 0) return(as_arcs(whitelist))
  listed <- function(arcs) if (nrow(arcs_among(arcs, nodes)) > 0) arcs_among(arcs, nodes)
  settings <- score_settings(score, iss, weights)
  arguments <- c(list(quote(data[nodes]), score = settings$name, whitelist = listed(whitelist),
                      blacklist = listed(blacklist), maxp = max_parents), settings$arguments)
  network <- if (tabu > 0) do.call(bnlearn::tabu, c(arguments, tabu = tabu)) else do.call(bnlearn::hc, arguments)
  unique(rbind(bnlearn::arcs(network), as_arcs(whitelist)))
}

# bnlearn::naive.bayes: an arc from the class to every feature.
naive_bayes_arcs <- function(data, target) bnlearn::arcs(bnlearn::naive.bayes(padded(data), target))

# bnlearn::tree.bayes: the Chow-Liu tree among the features, without the arcs from the class.
tree_arcs <- function(data, target, root = setdiff(names(data), target)[1], weights = NULL) {
  features <- setdiff(names(data), target)
  if (length(features) < 2) return(as_arcs())
  if (!is.null(weights)) return(weighted_tree(data, weights, target, root))
  arcs_among(bnlearn::arcs(bnlearn::tree.bayes(padded(data), target, root = root)), features)
}

# Constant and empty columns in a form that bnlearn accepts. Their mutual information stays 0.
padded <- function(data) {
  data[] <- lapply(data, function(column) {
    if (nlevels(column) > 1 && !all(is.na(column))) column else factor(rep(1, length(column)), levels = 1:2)
  })
  data
}

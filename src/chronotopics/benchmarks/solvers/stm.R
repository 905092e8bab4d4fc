# Rscript stm.R TOPICS CAP, in a folder that stm.py prepared.
suppressPackageStartupMessages(library(stm))
given <- as.numeric(commandArgs(trailingOnly = TRUE))
counts <- Matrix::readMM("counts.mtx")
entries <- split(seq_along(counts@i), counts@i)
documents <- unname(lapply(entries, function(at) rbind(counts@j[at] + 1L, as.integer(counts@x[at]))))
meta <- data.frame(period = scan("periods.txt", quiet = TRUE))
df <- min(10, length(unique(meta$period)) - 1)
prevalence <- if (df >= 3) ~ s(period, df = df) else if (df > 0) ~ factor(period)

began <- proc.time()
model <- NULL
repeat {  # a few iterations at a time, to stop at the cap
  model <- stm(
    documents, as.character(seq_len(ncol(counts))), given[1], prevalence = prevalence, data = meta,
    init.type = "Spectral", model = model, max.em.its = length(model$convergence$bound) + 5, seed = 1, verbose = FALSE
  )
  spent <- proc.time() - began
  cpu <- spent[["user.self"]] + spent[["sys.self"]]
  if (model$convergence$converged || cpu > given[2]) break
}
write(c(spent[["elapsed"]], cpu, length(model$convergence$bound), model$convergence$converged), "facts.txt")
write.table(exp(model$beta$logbeta[[1]]), "topics.txt", row.names = FALSE, col.names = FALSE)
write.table(model$theta, "mixtures.txt", row.names = FALSE, col.names = FALSE)

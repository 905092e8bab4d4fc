"""Every result: where it stands in the papers, what they claim, and the corpora that it reads."""

from typing import NamedTuple


class Entry(NamedTuple):
    source: str
    title: str
    claim: str
    corpora: tuple[str, ...] = ()


_NEWS, _CLASSES = ("sotu", "nytimes"), ("classic", "newsgroups")

# By the name of the module in experiments/.
CATALOGUE = {
    "algorithm1": Entry(
        "Thesis 5.3.1, Algorithm 1",
        "Topics through time, printed and repaired",
        "A Gaussian process prior that ties the periods' components together finds better topics than an independent "
        "model of each period. The thesis states the algorithm, and leaves running it undone.",
        ("sotu",),
    ),
    "graphical_models": Entry(
        "Thesis, Figures 1, 2 and 4",
        "The graphical models",
        "None: these draw LDA, its variational approximation, and LDA at two times with correlated priors.",
    ),
    "classification": Entry(
        "Thesis 3.3",
        "Classifying documents by their topics",
        "A document's γ is a small set of features on which an SVM does well, where words are too many.",
        ("sotu", *_CLASSES),
    ),
    "lda_recommendation": Entry(
        "Thesis 3.4",
        "Recommending by LDA",
        "With users as documents and films as words, LDA predicts a new user's held-out film.",
        ("movielens",),
    ),
    "stgd_topics": Entry(
        "Thesis, Table 1",
        "Topics found by stochastic gradient descent",
        "With k = 50 and α0 = θ = 1, the top words of the topics are meaningful.",
        _NEWS,
    ),
    "gradient_time": Entry(
        "Thesis, Figure 3",
        "Exact against numerical gradients",
        "Exact gradients stay cheap as k grows, and numerical ones put the problem out of reach.",
        ("sotu",),
    ),
    "ratings": Entry(
        "Thesis 5.3.2",
        "Predicting ratings over time",
        "The thesis reviews matrix and tensor factorisation of ratings, and runs neither.",
        ("movielens",),
    ),
    "als_stages": Entry(
        "Thesis, Figures 6 and 7",
        "Topics taking shape under ALS",
        "From a random start, ALS separates the topics until each one's top words peak on its own axis.",
        _NEWS,
    ),
    "browser": Entry(
        "Thesis 7.2.1",
        "Fitting in a browser, or playing a fit back",
        "The counts did not fit in a browser's memory, so the thesis plays back iterations that were stored.",
        _NEWS,
    ),
    "matrix_normal": Entry(
        "Thesis, Figure 8",
        "The matrix normal distribution",
        "Its first covariance correlates the entries within a column, and its second those within a row.",
    ),
    "against_em": Entry(
        "Thesis, chapter 8",
        "Tensor methods against variational EM",
        "The thesis asks for this comparison, and leaves it undone.",
        ("sotu",),
    ),
    "reconstruction": Entry(
        "Thesis, chapter 8",
        "Rebuilding the whitened tensor",
        "The components rebuild the tensor only for k ≤ 3. Beyond that the Frobenius norm of the difference "
        "is many powers of ten, which the thesis puts down to a rank of k being too low.",
        ("sotu",),
    ),
    "prior": Entry(
        "Thesis, chapter 8",
        "How the prior reaches the topics",
        "The thesis asks how strongly the Gaussian prior on the components carries through to the topics, "
        "and leaves it undone.",
        ("sotu",),
    ),
    "sample_complexity": Entry(
        "Report, section 5",
        "Topic error against sample size, where the model is true",
        "The error of the SVD and tensor power methods falls as 1/√N.",
    ),
    "error_against_k": Entry(
        "Report, section 5",
        "What more topics cost the SVD method",
        "The SVD method's error bound grows as K³, and the tensor power method's has no such factor.",
    ),
    "moment_deviation": Entry(
        "Report, Figure 1",
        "Deviation of M2 and M3 against sample size",
        "The moments' deviations from those of a held-out fold fall with sample size, but not quite as 1/√N.",
        _CLASSES,
    ),
    "topic_error": Entry(
        "Report, Figures 2 and 3",
        "Topic error against sample size",
        "Errors fall with sample size but not quite as 1/√N, the three methods do about equally well, "
        "and simulated data come closer to that rate.",
        _CLASSES,
    ),
    "wrong_k": Entry(
        "Report, section 7",
        "Too few and too many topics",
        "Too large a k still recovers every main topic, at the price of spurious ones. "
        "The report leaves too small a k open, and tests neither.",
        _CLASSES,
    ),
    "power_tuning": Entry(
        "Report, section 7",
        "Tuning the power method",
        "Tuning its iterations could give the tensor power method a boost. The report leaves it undone.",
        _CLASSES,
    ),
    "local_optima": Entry(
        "Report, section 7",
        "The comparison with EM",
        "Tensor methods avoid the local optima of EM. The report asks for the comparison, and leaves it undone.",
        _CLASSES,
    ),
    "top_stems": Entry(
        "Report, appendix E",
        "Top stems of CLASSIC4 and 20 Newsgroups",
        "At k = 20 all four collections of CLASSIC4 are recovered, and at k = 10 MED is barely present. "
        "On 20 Newsgroups the two values of k give fairly similar topics.",
        _CLASSES,
    ),
    "same_stems": Entry(
        "Report, appendix E",
        "Whether the methods agree",
        "The simultaneous power method, the SVD method and deflation give very similar topics.",
        _CLASSES,
    ),
}

# What else the papers show or ask for, and why it has no result.
LEFT_OUT = {
    "Thesis, chapter 2 and appendix A": "Definitions, with nothing to measure.",
    "Thesis 4.3": "Whitening from random projections, which it cites and does not test. Here too M2 is never formed: "
    "it multiplies a thin block that starts at random.",
    "Thesis 4.5": "That random gradients escape saddle points, a theorem of Ge and others (2015). That θ encourages "
    "orthogonality: by its own equation 21, θ only shrinks the components, so no run is needed.",
    "Thesis 4.7.1": "The release of its C++ code, which is not run here.",
    "Thesis 4.7.2": "The order of the error of central differences, which is Taylor's theorem. Figure 3 reports how "
    "well they agree with the exact gradient.",
    "Thesis 5 to 5.2": "The general decomposition with correlated parameters has no experiment in the thesis. "
    "CorrelatedCP implements it.",
    "Thesis 5.3.1": "Gaussian priors on the Dirichlet parameters or on the topics themselves, which it sets aside as "
    "out of reach. Algorithm 1 runs here on full gradients, which its Remark 4.1 allows, and not on samples.",
    "Thesis, chapter 6": "The dataset has its own target, dataset, which compares it with the published one.",
    "Thesis, Figure 5": "It is from a user study by Demiralp, Bernstein and Heer (2014).",
    "Thesis 7.2.1": "That Emscripten's JavaScript is ten times slower than C++: it is a fact about that code and the "
    "browsers of 2016.",
    "Thesis 7.2.2": "The interactive parallel coordinates are in the explorer. Figures 6 and 7 are stills of them.",
    "Thesis, chapter 8": "The LDA-C program itself. The comparison is with our implementation of its variational EM.",
    "Report 4.3": "A guarantee for the simultaneous power method, which it leaves open. That needs a proof.",
    "Report, section 5": "The bounds on the whitening and the whitened tensor, which are steps of the proof. How the "
    "topics' bounds depend on α0, the smallest weight and σ_k: the constants are not given, so no run can break them.",
    "Report 6.2": "Its one division into three folds. Here each seed deals the folds afresh, to give intervals.",
    "Report, section 7": "The comparison with MCMC: the benchmarks target has Gibbs samplers. The rank of M2 as a "
    "guide to K: n_topics=auto reads its spectrum. Wrong labels as a cause of error: the simulation of Figure 3 has "
    "none. The example of two subtopics that hide a main one: it is an argument, and too few topics are tried here on "
    "other corpora.",
    "Report, appendix C": "The report does not run these three methods. They are among the eight here.",
}

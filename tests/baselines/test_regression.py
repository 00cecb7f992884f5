import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import normalize

from baselines import CRC, LRC, NMR, RSC, SRC, HQAdditive, HQMultiplicative, NearestCentroid

ALL = [LRC, CRC, SRC, RSC, HQAdditive, HQMultiplicative, NMR]


@pytest.fixture
def problem(faces):
    """Unit-length training rows in no order of class, their labels, and probes."""
    rows, train = normalize(faces.images.reshape(60, -1)), np.random.default_rng(0).permutation(np.arange(0, 60, 3))
    return rows[train], faces.labels[train], rows[1::6]


def lasso(atoms, probe, weights=None, penalty=5e-4):
    root = np.ones(len(probe)) if weights is None else np.sqrt(weights)
    model = Lasso(penalty / len(probe), fit_intercept=False, tol=1e-12, max_iter=10**6, precompute=True)
    return model.fit((atoms * root).T, probe * root).coef_


def residuals(atoms, labels, probe, code):
    return np.array([np.linalg.norm(probe - code[labels == c] @ atoms[labels == c]) for c in range(1, 7)])


def welsch(errors):
    return np.exp(-(errors**2) / (0.5 * np.mean(errors**2)))


def test_lrc_is_least_squares_for_each_class(problem):
    atoms, labels, probes = problem
    errors = [np.linalg.lstsq(atoms[labels == c].T, probes.T)[1] for c in range(1, 7)]
    assert_array_equal(LRC().fit(atoms, labels).predict(probes), 1 + np.argmin(errors, axis=0))


@pytest.mark.parametrize("width", [192, 10])
def test_crc_is_ridge_with_the_regularised_residual(problem, width):
    atoms, labels, probes = normalize(problem[0][:, :width]), problem[1], normalize(problem[2][:, :width])
    codes = Ridge(1e-3, fit_intercept=False).fit(atoms.T, probes.T).coef_
    model = CRC().fit(atoms, labels)
    assert_allclose(model.coefficients(7 * probes), codes, atol=1e-8)
    sizes = [[np.linalg.norm(code[labels == c]) for c in range(1, 7)] for code in codes]
    ratios = [residuals(atoms, labels, *pair) for pair in zip(probes, codes, strict=True)] / np.array(sizes)
    assert_array_equal(model.predict(probes), 1 + ratios.argmin(axis=1))


def test_src_is_the_lasso(problem):
    atoms, labels, probes = problem
    codes = np.array([lasso(atoms, probe) for probe in probes])
    model = SRC().fit(atoms, labels)
    assert_allclose(model.coefficients(probes), codes, atol=1e-3)
    assert_allclose(SRC(tol=1e-10).fit(atoms, labels).coefficients(probes), codes, atol=1e-6)
    expected = [1 + residuals(atoms, labels, *pair).argmin() for pair in zip(probes, codes, strict=True)]
    assert_array_equal(model.predict(probes), expected)


def rsc_by_loop(atoms, probe):
    errors = probe - atoms.mean(axis=0)
    for _ in range(2):
        middle = np.sort(errors**2)[int(0.8 * len(probe)) - 1]
        code = lasso(atoms, probe, 1 / (1 + np.exp(np.minimum(8 * (errors**2 / middle - 1), 500))))
        errors = probe - code @ atoms
    return code


def hq_by_loop(atoms, probe, additive):
    code = lasso(atoms, probe)
    for _ in range(3):
        errors = code @ atoms - probe
        code = lasso(atoms, probe + errors * (1 - welsch(errors))) if additive else lasso(atoms, probe, welsch(errors))
    return code


@pytest.mark.parametrize(
    "model, loop",
    [
        (RSC(tol=1e-7), rsc_by_loop),
        (HQAdditive(rounds=3, tol=1e-7), lambda *args: hq_by_loop(*args, True)),
        (HQMultiplicative(rounds=3, tol=1e-7), lambda *args: hq_by_loop(*args, False)),
    ],
)
def test_robust_coders_match_loops_over_scikit_learns_lasso(problem, model, loop):
    atoms, labels, probes = problem
    assert_allclose(model.fit(atoms, labels).coefficients(probes), [loop(atoms, probe) for probe in probes], atol=3e-3)


@pytest.mark.parametrize(
    "model", [RSC(1e-5, rounds=6), HQAdditive(1e-5), HQMultiplicative(1e-5), NMR(0.01, max_iter=200)]
)
def test_a_planted_code_is_found_behind_an_occlusion(model):
    rng = np.random.default_rng(0)
    atoms, planted = normalize(rng.normal(size=(12, 400))), np.r_[0.8, 0.6, np.zeros(10)]
    probe = (planted @ atoms).reshape(1, 20, 20)
    probe[0, :6, :6] += 1
    plain = np.linalg.lstsq(atoms.T, probe.ravel())[0]
    code = model.fit(atoms.reshape(-1, 20, 20), np.arange(12) // 2).coefficients(probe)
    assert np.abs(normalize(code)[0] - planted).max() < 0.03 < np.abs(plain - planted).max()
    assert model.predict(probe) == 0


def nmr_by_loop(atoms, probe, shape, tol, mu=1):
    solver = np.linalg.solve(atoms @ atoms.T + np.eye(len(atoms)) / mu, atoms)
    error, dual, norm = -probe, np.zeros_like(probe), np.linalg.norm
    for _ in range(40):
        code = solver @ (probe + error - dual / mu)
        u, s, vt = np.linalg.svd((code @ atoms - probe + dual / mu).reshape(shape), full_matrices=False)
        before, error = error, (u * np.maximum(s - 1 / mu, 0) @ vt).ravel()
        dual = dual + mu * (gap := code @ atoms - probe - error)
        primal = norm(gap) <= tol * (np.sqrt(len(probe)) + max(norm(code @ atoms), norm(error), norm(probe)))
        if primal and mu * norm(atoms @ (error - before)) <= tol * (np.sqrt(len(atoms)) + norm(atoms @ dual)):
            break
    return code


@pytest.mark.parametrize("mu", [0.5, 4])
def test_nmr_stops_where_the_papers_two_tests_do(faces, monkeypatch, mu):
    monkeypatch.setattr("baselines.classifiers.nmr._SLACK", 0)
    rows = faces.images.reshape(60, -1)
    codes = [nmr_by_loop(rows[::3], probe, faces.images.shape[1:], 1e-2, mu) for probe in rows]
    model = NMR(white=1, mu=mu, tol=1e-2).fit(faces.images[::3], faces.labels[::3])
    assert_allclose(model.coefficients(faces.images), codes, atol=1e-4)


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1)])
@pytest.mark.parametrize("tol, apart", [(0, 1e-4), (1e-3, 2e-2)])
def test_nmr_matches_the_papers_algorithm_and_tries_enough_classes(faces, axes, tol, apart):
    images = faces.images.transpose(axes)
    shape, rows, labels = images.shape[1:], images.reshape(60, -1), faces.labels[::3]
    atoms, codes = rows[::3], np.array([nmr_by_loop(rows[::3], probe, shape, tol) for probe in rows])
    model = NMR(white=1, tol=tol).fit(images[::3], labels)
    assert_allclose(model.coefficients(images), codes, atol=apart)
    rest = [(codes[:, labels != c] @ atoms[labels != c]).reshape(-1, *shape) for c in range(1, 7)]
    assert_array_equal(model.predict(images), 1 + np.linalg.svdvals(rest).sum(axis=2).argmin(axis=0))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ALL)
def test_batches_threads_black_images_and_duplicates(kind, faces):
    images = faces.images.copy()
    images[[0, 1]], images[6] = 0, images[3]
    model = kind(n_jobs=1).fit(images[::3], faces.labels[::3])
    together = model.coefficients(np.tile(images, (3, 1, 1)))
    assert np.isfinite(together).all()
    assert_array_equal(model.set_params(n_jobs=2).coefficients(np.tile(images, (3, 1, 1))), together)
    assert_array_equal(model.predict(images[:12]), [model.predict(image[None])[0] for image in images[:12]])


@pytest.mark.parametrize("kind", [*ALL, NearestCentroid])
@pytest.mark.parametrize("people", [2, 6])
def test_the_largest_match_score_is_the_prediction(kind, people, faces):
    images, labels = faces.images[: 10 * people], faces.labels[: 10 * people]
    model = kind().fit(images[::5], labels[::5])
    scores = model.match_scores(images)
    assert np.isfinite(scores).all()
    assert_array_equal(model.classes_[scores.argmax(axis=1)], model.predict(images))
    assert_allclose(model.decision_function(images), scores if people > 2 else scores[:, 1] - scores[:, 0])

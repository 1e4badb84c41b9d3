"""Multiple linear regression, by least squares and by Bayesian ridge."""

from typing import Any

from engine.data.model import Progress
from engine.forecast.cases import Examples
from engine.forecast.classic.regression import StraightRegression
from engine.forecast.forecaster import Learned, Predictor


class Linear(StraightRegression):
    """Multiple linear regression on the latest intervals, the calendar, the weather and the place."""

    def _solve(
        self, training: Examples, validation: Examples, survey: Learned, seed: int, progress: Progress
    ) -> Learned:
        departures, weights = self._departures(training)
        fitted = self._estimator().fit(self._table(training.cases, survey), departures, weights / weights.mean())
        return {"coefficients": fitted.coef_}

    def predictor(self, learned: Learned) -> Predictor:
        return lambda cases: self._riders(cases, self._table(cases, learned) @ learned["coefficients"])

    def seconds(self, series: int, cells: int) -> float:
        return 3

    def _estimator(self) -> Any:
        from sklearn.linear_model import LinearRegression

        return LinearRegression(fit_intercept=False)


class BayesianRidge(Linear):
    """Linear regression that shrinks its coefficients, by as much as the evidence suggests."""

    def _estimator(self) -> Any:
        from sklearn import linear_model

        return linear_model.BayesianRidge(fit_intercept=False)

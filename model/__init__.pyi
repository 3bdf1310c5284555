from .experiments.events import Event as Event
from .experiments.experiment import Experiment as Experiment
from .experiments.loading import load as load
from .running.results import Result as Result
from .running.simulation import simulate as simulate

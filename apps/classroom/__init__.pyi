from .notebook import Classroom as Classroom

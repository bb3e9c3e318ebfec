"""Arenas, robots, sensors, signals and scores: all that a task is written with, ours or a user's."""

from rolecall.engine.lanes import Lanes, floor, parameter, to_int, where
from rolecall.engine.maths import atan2, clip, cos, exp, hypot, log, maximum, minimum, sin, sqrt, tanh
from rolecall.engine.memory import lookup
from rolecall.world.actuators import Signal, Wheels
from rolecall.world.arena import Arena, Wall
from rolecall.world.channels import Channel, ChannelNumber, Message
from rolecall.world.collection import Collection
from rolecall.world.own import Actuator, Sensor
from rolecall.world.parts import BaseActuator, BaseScore, BaseSensor, BaseTerm
from rolecall.world.places import Box, Disc, Item, Light, Point, Zone
from rolecall.world.robots import Group, Robot, count_inside, nearest
from rolecall.world.scores import Average, Final, Weighted
from rolecall.world.script import Senses
from rolecall.world.sensors.body import Ground, Recall
from rolecall.world.sensors.hearing import Bands, Loudest, OwnSignal, Quadrants, RangeAndBearing, bands
from rolecall.world.sensors.ring import LightSensors, Obstacles
from rolecall.world.state import Memory
from rolecall.world.task import BaseTask, Clearance, Collisions, GroupSizes, Noise, Steps, Task

__all__ = [
    "Actuator",
    "Arena",
    "Average",
    "Bands",
    "BaseActuator",
    "BaseScore",
    "BaseSensor",
    "BaseTask",
    "BaseTerm",
    "Box",
    "Channel",
    "ChannelNumber",
    "Clearance",
    "Collection",
    "Collisions",
    "Disc",
    "Final",
    "Ground",
    "Group",
    "GroupSizes",
    "Item",
    "Lanes",
    "Light",
    "LightSensors",
    "Loudest",
    "Memory",
    "Message",
    "Noise",
    "Obstacles",
    "OwnSignal",
    "Point",
    "Quadrants",
    "RangeAndBearing",
    "Recall",
    "Robot",
    "Senses",
    "Sensor",
    "Signal",
    "Steps",
    "Task",
    "Wall",
    "Weighted",
    "Wheels",
    "Zone",
    "atan2",
    "bands",
    "clip",
    "cos",
    "count_inside",
    "exp",
    "floor",
    "hypot",
    "log",
    "lookup",
    "maximum",
    "minimum",
    "nearest",
    "parameter",
    "sin",
    "sqrt",
    "tanh",
    "to_int",
    "where",
]

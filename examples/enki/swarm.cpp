// Runs an exported controller on Enki's e-pucks. transfer.py builds it and speaks to it.
//
// Enki supplies the bodies, motors, proximity sensors, their noise, and contact. It has no light and no
// broadcast radio, so this file supplies those. Lengths are in centimetres, as in Enki.
#include <enki/PhysicalEngine.h>
#include <enki/robots/e-puck/EPuck.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>

#include "controller.h"

using Enki::Point;

struct Box {
    double left, right, bottom, top;
};

static std::istream &operator>>(std::istream &in, Box &box)
{
    return in >> box.left >> box.right >> box.bottom >> box.top;
}

static std::istream &operator>>(std::istream &in, Point &point) { return in >> point.x >> point.y; }

template <class Item> static std::istream &operator>>(std::istream &in, std::vector<Item> &items)
{
    size_t count = 0;
    in >> count;
    items.resize(count);
    for (Item &item : items) in >> item;
    return in;
}

static struct {
    bool sticky;
    unsigned seed, trials, robots, steps, window, channels;
    double full_scale, light_range, radio_range, loss, clearance;
    Box start;
    std::vector<Box> blocks;
    std::vector<Point> lights;
} task;

static std::mt19937 chance;

static double uniform(double low, double high) { return low + (high - low) * (chance() / 4294967296.0); }

// In Debian's Enki 1.6.99 a ray that meets nothing keeps its last value, so a robot goes on seeing a wall
// that it left long ago. Enki's manual says that such a ray gives 0, and this makes it so.
struct Rays : Enki::IRSensor {
    static void forget(Enki::IRSensor &sensor)
    {
        for (double &value : sensor.*(&Rays::rayValues)) value = 0;
    }
};

struct Robot : Enki::EPuck {
    const std::vector<Robot> *group = nullptr;
    controller_state memory;
    bool touched = false;
    std::vector<float> on_air, to_send; // a signal for each channel

    // Enki switches its costly scanner turret on along with the basic sensors, and nothing here reads it.
    Robot()
    {
        auto &parts = localInteractions;
        parts.erase(std::remove(parts.begin(), parts.end(), &scannerTurret), parts.end());
    }

    void collisionEvent(Enki::PhysicalObject *) override { touched = true; }

    // The paper's light, at the bearing at which Enki has the sensor, with 5% of noise.
    double light_on(const Enki::IRSensor &sensor, Point light) const
    {
        const Enki::Vector towards = light - pos;
        const bool in_cone = std::cos(towards.angle() - sensor.getAbsoluteOrientation()) > std::cos(M_PI / 4);
        return in_cone * (1 - towards.norm() / task.light_range) * uniform(0.95, 1.05);
    }

    // A digital radio: a packet holds every channel, and arrives exactly or not at all.
    std::vector<float> loudest() const
    {
        std::vector<float> heard(task.channels);
        for (const Robot &other : *group)
            if (&other != this && (other.pos - pos).norm() <= task.radio_range && uniform(0, 1) >= task.loss)
                for (unsigned k = 0; k < task.channels; k++) heard[k] = std::max(heard[k], other.on_air[k]);
        return heard;
    }

    // What firmware would do in each period.
    void controlStep(double period) override
    {
        Enki::IRSensor *ring[] = {&infraredSensor0, &infraredSensor1, &infraredSensor2, &infraredSensor3,
                                  &infraredSensor4, &infraredSensor5, &infraredSensor6, &infraredSensor7};
        std::vector<float> inputs, heard = loudest();
        for (auto sensor : ring) inputs.push_back(sensor->getValue() / task.full_scale);
        for (Point light : task.lights)
            for (auto sensor : ring) inputs.push_back(light_on(*sensor, light));
        for (unsigned k = 0; k < task.channels; k++) inputs.insert(inputs.end(), {heard[k], on_air[k]});
        for (float &input : inputs) input = std::clamp(input, 0.0f, 1.0f);

        float outputs[CONTROLLER_OUTPUTS];
        controller_step(&memory, inputs.data(), outputs);
        leftSpeed = (2 * outputs[CONTROLLER_OUT_LEFT] - 1) * CONTROLLER_TOP_SPEED * 100;
        rightSpeed = (2 * outputs[CONTROLLER_OUT_RIGHT] - 1) * CONTROLLER_TOP_SPEED * 100;
        to_send.assign(outputs + 2, outputs + CONTROLLER_OUTPUTS);

        EPuck::controlStep(period);
        if (!task.sticky)
            for (auto sensor : ring) Rays::forget(*sensor);
    }
};

// As in Rolecall: one robot at a time, clear of the others and of the area's edge. False if it jams.
static bool place(std::vector<Robot> &group)
{
    for (auto robot = group.begin(); robot != group.end(); ++robot) {
        const double margin = robot->getRadius() + task.clearance;
        const double apart = robot->getRadius() + margin;
        auto too_near = [&](const Robot &other) { return (other.pos - robot->pos).norm() < apart; };
        int tries = 256;
        do {
            if (!tries--) return false;
            robot->pos.x = uniform(task.start.left + margin, task.start.right - margin);
            robot->pos.y = uniform(task.start.bottom + margin, task.start.top - margin);
        } while (std::any_of(group.begin(), robot, too_near));
    }
    return true;
}

// Prints a line for each of the last steps: whether anything has touched so far, and each robot's x and y.
static void run_trial()
{
    std::vector<Enki::PhysicalObject> blocks(task.blocks.size());
    std::vector<Robot> group(task.robots);
    Enki::World world;
    world.takeObjectOwnership = false;
    for (size_t k = 0; k < blocks.size(); k++) {
        const Box &box = task.blocks[k];
        blocks[k].setRectangular(box.right - box.left, box.top - box.bottom, 10, -1); // no mass: it is fixed
        blocks[k].pos = Point(box.left + box.right, box.bottom + box.top) / 2;
        world.addObject(&blocks[k]);
    }
    while (!place(group)) {} // Rolecall has checked that the group fits
    for (Robot &robot : group) {
        robot.group = &group;
        robot.angle = uniform(-M_PI, M_PI);
        for (unsigned k = 0; k < task.channels; k++) robot.to_send.push_back(uniform(0, 1));
        controller_reset(&robot.memory);
        world.addObject(&robot);
    }

    bool touched = false;
    for (unsigned step = 0; step <= task.steps; step++) { // Enki moves and then senses, so step 0 only senses
        for (Robot &robot : group) robot.on_air = robot.to_send;
        world.step(CONTROLLER_PERIOD, 3);
        for (const Robot &robot : group) touched |= robot.touched;
        if (step + task.window > task.steps) {
            std::cout << touched;
            for (const Robot &robot : group) std::cout << ' ' << robot.pos.x << ' ' << robot.pos.y;
            std::cout << '\n';
        }
    }
}

int main()
{
    std::cin >> task.sticky >> task.seed >> task.trials >> task.robots >> task.steps >> task.window >>
        task.channels >> task.full_scale >> task.light_range >> task.radio_range >> task.loss >>
        task.clearance >> task.start >> task.blocks >> task.lights;
    if (!std::cin || CONTROLLER_INPUTS != 8 + 8 * task.lights.size() + 2 * task.channels) {
        std::cerr << "The controller's inputs should be proximity, light, and the loudest and own signals.\n";
        return 2;
    }
    chance.seed(task.seed);
    Enki::random.setSeed(chance());
    std::srand(chance());
    for (unsigned trial = 0; trial < task.trials; trial++) run_trial();
}

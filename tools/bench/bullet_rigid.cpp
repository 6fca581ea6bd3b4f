#include "bullet_rigid.h"

#include <btBulletDynamicsCommon.h>
#include <cmath>
#include <deque>

double bullet_play(Playpen *pen, double step, int ticks, double (*clock)(void)) {
    btBoxShape box(btVector3(0.5, 0.5, 0.5));
    btSphereShape ball(0.5);
    btCapsuleShape capsule(TOY_RADIUS, 1 - 2 * TOY_RADIUS);
    btCylinderShape cylinder(btVector3(TOY_RADIUS, 0.5, TOY_RADIUS));
    btConvexHullShape rock;
    for (const float *corner : pen->rock)
        rock.addPoint(btVector3(corner[0], corner[1], corner[2]));
    rock.setMargin(0.01F); // a hull's margin lies outside it
    btCollisionShape *shapes[TOY_KINDS] = {&box, &ball, &capsule, &cylinder, &rock};
    std::deque<btStaticPlaneShape> planes;
    planes.emplace_back(btVector3(0, 1, 0), 0);
    for (int k = 0; pen->walls > 0 && k < 4; k++)
        planes.emplace_back(btVector3(k == 0   ? 1
                                      : k == 1 ? -1
                                               : 0,
                                      0,
                                      k == 2   ? 1
                                      : k == 3 ? -1
                                               : 0),
                            -pen->walls);

    std::deque<btRigidBody> bodies; // they must outlive the world
    btDefaultCollisionConstructionInfo pools;
    pools.m_defaultMaxPersistentManifoldPoolSize = pools.m_defaultMaxCollisionAlgorithmPoolSize = 65536;
    btDefaultCollisionConfiguration configuration(pools);
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.setGravity(btVector3(0, -9.81F, 0));
    for (const Toy *toy = pen->toys; toy < pen->toys + pen->count; toy++) {
        btVector3 inertia;
        shapes[toy->kind]->calculateLocalInertia(1, inertia);
        bodies.emplace_back(1, nullptr, shapes[toy->kind], inertia);
        const double *p = toy->position, *q = toy->rotation;
        bodies.back().setCenterOfMassTransform(
            btTransform(btQuaternion(q[0], q[1], q[2], q[3]), btVector3(p[0], p[1], p[2])));
        bodies.back().setActivationState(DISABLE_DEACTIVATION);
    }
    for (btStaticPlaneShape &plane : planes)
        bodies.emplace_back(0, nullptr, &plane);
    for (btRigidBody &body : bodies) {
        body.setFriction(std::sqrt(TOY_FRICTION)); // Bullet multiplies the two sides'
        world.addRigidBody(&body);
    }

    const double start = clock();
    for (int tick = 0; tick < ticks; tick++)
        world.stepSimulation(step, 0);
    const double seconds = clock() - start;
    for (size_t i = 0; i < pen->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            pen->toys[i].position[axis] = bodies[i].getCenterOfMassPosition()[axis];
        pen->toys[i].speed = bodies[i].getLinearVelocity().length();
    }
    return seconds;
}

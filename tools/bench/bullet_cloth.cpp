#include "bullet_cloth.h"

#include <BulletSoftBody/btSoftBodyHelpers.h>
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>
#include <btBulletDynamicsCommon.h>

struct BulletCloth {
    btSoftBodyRigidBodyCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btSoftRigidDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
    btSoftBody *body;
    int across;
    btScalar step;
};

BulletCloth *bullet_cloth_create(int across, double size, double mass, double damping, double step,
                                 int iterations, bool bending) {
    BulletCloth *cloth = new BulletCloth;
    cloth->across = across;
    cloth->step = btScalar(step);
    btSoftBodyWorldInfo &info = cloth->world.getWorldInfo();
    info.m_gravity = btVector3(0, btScalar(-9.81), 0);
    const btScalar side = btScalar(size);
    btSoftBody *body = cloth->body = btSoftBodyHelpers::CreatePatch(
        info, btVector3(0, 0, 0), btVector3(side, 0, 0), btVector3(0, -side, 0), btVector3(side, -side, 0),
        across, across, 0, true);
    if (bending) {
        btSoftBody::Material *soft = body->appendMaterial();
        soft->m_kLST = btScalar(0.01);
        body->generateBendingConstraints(2, soft);
    }
    body->setTotalMass(btScalar(mass));
    for (int i = 0; i < across; i++)
        body->setMass(i, 0);
    body->m_cfg.piterations = iterations;
    body->m_cfg.kDP = btScalar(damping * step);
    body->m_cfg.collisions = 0;
    body->setActivationState(DISABLE_DEACTIVATION);
    btSoftBodyHelpers::ReoptimizeLinkOrder(body);
    cloth->world.addSoftBody(body);
    return cloth;
}

void bullet_cloth_step(BulletCloth *cloth) {
    cloth->world.stepSimulation(cloth->step, 0);
}

double bullet_cloth_hem(const BulletCloth *cloth) {
    double sum = 0;
    for (int i = 0; i < cloth->across; i++)
        sum += cloth->body->m_nodes[cloth->across * (cloth->across - 1) + i].m_x.y();
    return sum / cloth->across;
}

void bullet_cloth_destroy(BulletCloth *cloth) {
    cloth->world.removeSoftBody(cloth->body);
    delete cloth->body;
    delete cloth;
}

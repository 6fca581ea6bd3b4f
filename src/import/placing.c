#include "import/placing.h"

JointPose placing_pose(const Placing *placing, Bounds bounds) {
    static const Vec3 TURNS[] = {{0, 0, 0}, {-90, 0, 0}, {0, 0, 90}, {180, 0, 0}, {90, 0, 0}, {0, 0, -90}};
    JointPose pose = {vec3_all(0), quat_from_degrees(TURNS[placing->up]), vec3_all(1)};
    if (!placing_fits(placing) || bounds_is_empty(bounds))
        return pose;
    const double longest = vec3_largest(bounds_size(bounds));
    pose.scale = vec3_all(longest > 0 ? placing->fit / longest : 1);
    const Affine turned = joint_pose_affine(&pose);
    bounds = affine_bounds(&turned, bounds);
    pose.translation = (Vec3){-bounds_center(bounds).x, -bounds.min.y, -bounds_center(bounds).z};
    return pose;
}

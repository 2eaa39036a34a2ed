// Products, factorizations and small fixed-size geometry. The argument is how often.
#include "text.h"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <Eigen/LU>
#include <Eigen/QR>

#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv) {
  uint32_t state = 1;
  const auto entry = [&] { return nextRandom(&state) % 2001 / 1000.0 - 1; };
  for (int round = 0, rounds = argc > 1 ? std::atoi(argv[1]) : 1; round < rounds; ++round) {
    const int size = 150 + round % 5 * 17;
    const Eigen::MatrixXd matrix = Eigen::MatrixXd::NullaryExpr(size, size, entry);
    const Eigen::VectorXd right = Eigen::VectorXd::NullaryExpr(size, entry);
    const Eigen::MatrixXd positive = matrix * matrix.transpose() + Eigen::MatrixXd::Identity(size, size);
    const Eigen::MatrixXf single = matrix.cast<float>();
    Eigen::Matrix4f pose = Eigen::Matrix4f::Identity();
    for (int step = 0; step < 20000; ++step) {
      const Eigen::Vector4f turn = Eigen::Vector4d::NullaryExpr(entry).cast<float>().normalized();
      Eigen::Matrix4f move = Eigen::Matrix4f::Identity();
      move.topLeftCorner<3, 3>() = Eigen::Quaternionf(turn).toRotationMatrix();
      pose = pose * move.inverse();
    }
    std::printf("%.9g %.9g %.9g %.6g %.6g\n", matrix.partialPivLu().solve(right).norm(),
                positive.llt().solve(right).sum(), matrix.householderQr().solve(right).maxCoeff(),
                (single * single).array().abs().sqrt().mean(), pose.trace());
  }
}

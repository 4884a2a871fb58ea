// An MPI job whose rank 2 computes for longer, so that the others wait for it.

#include <mpi.h>

#include <chrono>
#include <thread>
#include <tracelet/tracelet.hpp>

using trace = tracelet::tracer<>;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  {
    TRACELET_SCOPE(trace, "barrier");
    MPI_Barrier(MPI_COMM_WORLD);
  }
  int sum = 0;
  for (unsigned step = 0; step < 5; ++step) {
    TRACELET_ASYNC(whole, trace, "step");
    TRACELET_SPAN(phase, trace, "compute", tracelet::flow_out(step + 1));
    std::this_thread::sleep_for(std::chrono::milliseconds(rank == 2 ? 100 : 5));
    TRACELET_NEXT(phase, "allreduce", tracelet::flow_in(step + 1));
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return sum == 6 ? 0 : 1;
}

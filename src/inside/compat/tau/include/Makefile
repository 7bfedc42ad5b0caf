# TAU's Makefile stub, served by eaves, for GNU make. Each lib/Makefile.tau-* is this file: "-mpi"
# and "-openmp" in the name choose those. Under its own name it uses MPI if mpicc is found.
tau_stub := $(lastword $(MAKEFILE_LIST))
tau_tags := $(subst -, ,$(notdir $(tau_stub)))
tau_has_mpi := $(if $(filter Makefile,$(tau_tags)),$(shell command -v mpicc),$(filter mpi,$(tau_tags)))
tau_openmp := $(if $(filter openmp,$(tau_tags)),-fopenmp)

TAU_PREFIX_INSTALL_DIR := $(realpath $(dir $(realpath $(tau_stub)))..)
TAUROOT = $(TAU_PREFIX_INSTALL_DIR)
# Makefiles write $(TAUROOT)/$(CONFIG_ARCH)/bin.
CONFIG_ARCH = .
TAU_ARCH = .
TAU_BIN_DIR = $(TAUROOT)/bin
TAU_INC_DIR = $(TAUROOT)/include
TAU_LIB_DIR = $(TAUROOT)/lib

# For other compilers, set TAU_CC, TAU_CXX and TAU_F90.
TAU_CC ?= $(if $(tau_has_mpi),mpicc,gcc)
TAU_CXX ?= $(if $(tau_has_mpi),mpicxx,g++)
TAU_F90 ?= $(if $(tau_has_mpi),mpif90,gfortran) $(TAU_ALLOW_ARG_MISMATCH)
TAU_F77 = $(TAU_F90)
TAU_CC_FE = cc
TAU_LINKER = $(TAU_CXX)
TAU_AR = ar
TAU_COMPILER = $(TAU_BIN_DIR)/tau_compiler.sh
TAU_OPENMP_OPTION = $(tau_openmp)
TAU_F90_FIXED = -ffixed-form
TAU_F90_SUFFIX =
# Programs that include mpif.h pass any type as a buffer, which gfortran 10 and later refuse.
TAU_ALLOW_ARG_MISMATCH = $(shell $(if $(tau_has_mpi),mpif90,false) -fallow-argument-mismatch \
    -E -cpp -x f95 /dev/null >/dev/null 2>&1 && echo -fallow-argument-mismatch)

TAU_INCLUDE = -I$(TAU_INC_DIR)
TAU_DEFS = -DPROFILING_ON -DTAU_DOT_H_LESS_HEADERS $(if $(tau_has_mpi),-DTAU_MPI) \
    $(if $(filter pthread,$(tau_tags)),-DPTHREADS) $(if $(tau_openmp),-DTAU_OPENMP) $(tau_openmp)
TAU_LDFLAGS = -pthread $(tau_openmp)
tau_search = -L$(TAU_LIB_DIR) -Wl,-rpath,$(TAU_LIB_DIR)
TAU_LIBS = $(tau_search) -Wl,--push-state,--no-as-needed -lTAU -Wl,--pop-state -lm $(TAU_LDFLAGS)
TAU_SHLIBS = $(TAU_LIBS)
TAU_DISABLE = $(tau_search) -lTauDisable
TAU_FORTRANLIBS = -lgfortran -lm
TAU_CXXLIBS = -lstdc++
TAU_SHFLAGS = -shared -o
TAU_SHLIBX = .so

# For a Makefile that keeps its own compilers. TAU's library must come before MPI's.
tau_mpi_flags = $(if $(tau_has_mpi),$(filter $(2),$(shell $(1) -show 2>/dev/null)))
TAU_MPI_INCLUDE = $(call tau_mpi_flags,mpicc,-I%) $(call tau_mpi_flags,mpif90,-I%)
TAU_MPI_LIBS = $(TAU_LIBS) $(call tau_mpi_flags,mpicc,-L% -l% -Wl%)
TAU_MPI_FLIBS = $(TAU_LIBS) $(call tau_mpi_flags,mpif90,-L% -l% -Wl%)

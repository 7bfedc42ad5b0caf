c     In fixed form, where a long directive must go on in another line.
      program stepped
      implicit none
      integer, parameter :: n = 200
      double precision, save :: u(n,n), f(n,n)
      integer step, i, j
      do j = 1, n
         do i = 1, n
            u(i,j) = sin(dble(i * j))
         end do
      end do
      do step = 1, 1500
         call fluxes(n, u, f)
         u(7,9) = 0.5d0 * sin(f(9,7) + f(7,9))
      end do
      print *, sum(f), u(7,9)
      end

      subroutine fluxes(n, u, f)
      implicit none
      integer n, i, j
      double precision u(n,n), f(n,n)
      double precision velocity, kinetic_energy, total_enthalpy
      double precision static_pressure
      do 20 j = 1, n
         do 10 i = 1, n
            velocity = u(i,j)
            kinetic_energy = 0.5d0 * velocity * velocity
            static_pressure = 0.4d0 * (3 - kinetic_energy)
            total_enthalpy = kinetic_energy + 3.5d0 * static_pressure
            f(i,j) = velocity * (total_enthalpy + static_pressure)
     &         * (total_enthalpy - kinetic_energy * static_pressure)
   10    continue
   20 continue
      end

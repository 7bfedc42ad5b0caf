@noinline function heavy(x)
    for i in 1:200_000_000
        x = x * 0.999 + 1 # the hot line
    end
    x
end

function solve()
    heavy(1.0) + 1 # the call
end

println(solve())

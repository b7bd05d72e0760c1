% Qualitative simulation. Even steps are instants, and odd steps the time between two of them.
% A magnitude M is landmark M/2 if it is even, and otherwise the interval between two landmarks.
% Directions and signs are -1, 0 and 1.
%
% top(V,M)  infinite(V,M)  control(V)  output(V)        the variables
% monotonic(R,A,B,Sign)  const(R,A)  deriv(R,A,B,Zero)  sum(R,A,B,C)   the rules
% pair(R,MA,MB)  triple(R,MA,MB,MC)  keeps(R,M)         their corresponding values
% within(R,V,Low,High)  moving(R,V,D)                   conditions; R may be start or goal
% planning                                              if absent, the controls stay as they start

#program base.

magnitude(V,M) :- top(V,Top), M = 0..Top, not infinite(V,M).
sign(-1..1).
rule(R) :- monotonic(R,_,_,_).
rule(R) :- const(R,_).
rule(R) :- deriv(R,_,_,_).
rule(R) :- sum(R,_,_,_).
governs(R,A) :- monotonic(R,A,_,_).
governs(R,A) :- const(R,A).
governs(R,A) :- deriv(R,A,_,_).
governs(R,(A;B;C)) :- sum(R,A,B,C).

% Which side of a landmark a magnitude is on.
side(V,M,L,-1) :- magnitude(V,M), top(V,Top), L = 0..Top, L\2 = 0, M < L.
side(V,L,L,0) :- magnitude(V,L), L\2 = 0.
side(V,M,L,1) :- magnitude(V,M), top(V,Top), L = 0..Top, L\2 = 0, M > L.

% The signs that a sum can have.
adds(S,S,S) :- sign(S).
adds(S,0,S) :- sign(S).
adds(0,S,S) :- sign(S).
adds(S,-S,T) :- sign(S), S != 0, sign(T).

% Continuity, from an instant into the time after it (1) ...
follows(1,V,M,0,M,0) :- magnitude(V,M).
follows(1,V,M,(0;D),M+D,D) :- magnitude(V,M), M\2 = 0, D = (-1;1), magnitude(V,M+D).
follows(1,V,M,(0;D),M,D) :- magnitude(V,M), M\2 = 1, D = (-1;1).
% ... and from there to the next instant (0).
follows(0,V,M,0,M,0) :- magnitude(V,M).
follows(0,V,M,D,(M;M+D),(0;D)) :- magnitude(V,M), M\2 = 1, D = (-1;1).

#program step(t).

% Choose each variable's value.
1 { holds(V,M,D,t) : magnitude(V,M), sign(D) } 1 :- top(V,_), t = 0.
{ holds(V,N,E,t) : follows(t\2,V,M,D,N,E), magnitude(V,N) } :- holds(V,M,D,t-1).
:- top(V,_), not 1 { holds(V,M,D,t) } 1.
at(V,M,t) :- holds(V,M,_,t).
goes(V,D,t) :- holds(V,_,D,t).
:- control(V), not planning, not goes(V,0,t).

% An instant is when something changes.
changes(t) :- holds(V,M,D,t), not holds(V,M,D,t-1).
:- t > 0, t\2 = 0, not changes(t).

% Conditions.
unmet(R,t) :- within(R,V,Low,_), at(V,M,t), M < Low.
unmet(R,t) :- within(R,V,_,High), at(V,M,t), M > High.
unmet(R,t) :- moving(R,V,D), not goes(V,D,t).
:- t = 0, unmet(start,t).

% At the instant of crossing a region's border, neither side's rule holds.
crossing(R,t) :- within(R,V,Low,High), Low < High, holds(V,M,D,t), D != 0, M = (Low;High),
                 M\2 = 0, M > 0, not top(V,M).
active(R,t) :- rule(R), not unmet(R,t), not crossing(R,t).
governed(V,t) :- active(R,t), governs(R,V).
:- output(V), t\2 = 1, not governed(V,t).

% The constraints.
:- active(R,t), monotonic(R,A,B,S), goes(B,D,t), not goes(A,S*D,t).
:- active(R,t), monotonic(R,A,B,S), pair(R,LA,LB), at(A,MA,t), at(B,MB,t),
   side(B,MB,LB,D), not side(A,MA,LA,S*D).
:- active(R,t), const(R,A), not goes(A,0,t).
:- active(R,t), const(R,A), keeps(R,M), not at(A,M,t).
:- active(R,t), deriv(R,A,B,Zero), at(B,M,t), side(B,M,Zero,D), not goes(A,D,t).
:- active(R,t), sum(R,A,B,C), goes(A,DA,t), goes(B,DB,t), goes(C,DC,t), not adds(DA,DB,DC).
lies(V,L,S,t) :- at(V,M,t), side(V,M,L,S), sum(_,_,_,_).
:- active(R,t), sum(R,A,B,C), triple(R,LA,LB,LC),
   lies(A,LA,SA,t), lies(B,LB,SB,t), lies(C,LC,SC,t), not adds(SA,SB,SC).

% A behaviour ends at rest, on leaving a variable's range, or in a state that it has been in.
ends(t) :- not planning, t\2 = 0, goes(V,0,t) : top(V,_).
ends(t) :- not planning, holds(V,0,-1,t).
ends(t) :- not planning, holds(V,M,1,t), top(V,M).
differs(S,t) :- not planning, t\2 = 0, S = 0..t-2, S\2 = 0, holds(V,M,D,t), not holds(V,M,D,S).
ends(t) :- not planning, t\2 = 0, S = 0..t-2, S\2 = 0, not differs(S,t).
:- ends(t-1).

% Of the shortest plans, prefer the one with the fewest actions.
acts(t) :- planning, t\2 = 1, control(V), goes(V,D,t), not goes(V,D,t-2).
#minimize { 1,t : acts(t) }.

#program check(t).
#external query(t).

:- query(t), planning, unmet(goal,t).
:- query(t), not planning, not ends(t).

#show holds/4.

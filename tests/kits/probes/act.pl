my %turns;

sub act {
    my ($turn) = @_;
    my ( $rules, $pause ) = ( $turn->{rules}, $ENV{PROBE_PAUSE_MS} // 0 );
    select undef, undef, undef, $pause / 1000;
    1 while $params->{spend} && elapsed() < $params->{spend} * $turn->{time_left};
    if ( $params->{noting} ) {
        note("replaced");
        note( sprintf "%.0f %.0f %s", 1000 * $turn->{time_left}, 1000 * elapsed(), $params->{text} );
    }
    die "third turn" if ++$turns{ $turn->{game} } == 3 && $turn->{seed} % 4 == 0 && !$pause;
    my $total = 0;
    $total = ( 31 * $total + $_ ) % 1_000_003 for (
        $turn->{seed}, length $rules->{name}, @$rules{qw(seats rounds)}, @{ $rules->{deck} },
        @$rules{qw(pass_leftovers neutral_dice)}, @$turn{qw(seat round)}, @{ $turn->{roll} },
        ( map { ( @{ $turn->{board}[$_] }, @{ $turn->{prizes}[$_] }, 0 ) } 0 .. 5 ),
        map { @{ $turn->{$_} } } qw(held money cards_won unseen returned neutral_roll neutral_held)
    );
    return $turn->{legal}[ $total % @{ $turn->{legal} } ];
}
